"""The knowledge base, and the logical inference that updates it after each percept."""

import math
from collections import defaultdict
from collections.abc import Iterable
from functools import reduce
from operator import or_
from typing import NamedTuple

from planners.explorer.coordinates import START, tile_at
from planners.wumpus.bitboard import Bitboard, TileSet
from planners.wumpus.constraints import Cases, Constraints, ObjectModel
from world.tiles.moves import TilePercept
from world.tiles.rules import NONE, TileRules

_MAX_CASES = 32


class KnowledgeBase(NamedTuple):
    """All that is known of a cave. It is immutable and hashable, so a search can branch on it."""

    visited: TileSet
    floors: tuple[TileSet, ...]
    """The floor of each size that a room may still have. For a cave, all that is not known to be wall."""
    pits: Constraints
    enemies: Cases
    gold: Constraints
    arrows: int
    relaxed: bool = False
    """Whether too many enemy cases were merged into a weaker one, which makes probabilities inexact."""

    @property
    def floor(self) -> TileSet:
        """The tiles that may exist."""
        return reduce(or_, self.floors, 0)

    @property
    def maybe_enemy(self) -> TileSet:
        return reduce(or_, [case.maybe for case in self.enemies], 0)

    @property
    def safe(self) -> TileSet:
        """The tiles that may exist, and are proven to hold no danger."""
        return self.floor & ~(self.pits.maybe | self.maybe_enemy)


def initial_bitboard(rules: TileRules) -> Bitboard:
    """The layout for a room's largest size, or for the part of a cave round the start."""
    if rules.room:
        return Bitboard(range(rules.room.heights[-1]), range(rules.room.widths[-1]))
    return Bitboard(range(-16, 17), range(-16, 17))


class CaveLogic:
    """The updates of a `KnowledgeBase` under one game's rules.

    Each returns a new value. An impossible percept gives knowledge of zero probability, and does not raise.
    """

    def __init__(self, rules: TileRules, bitboard: Bitboard) -> None:
        self.rules, self.bitboard = rules, bitboard
        elsewhere = bitboard.all & ~bitboard.bit(START)
        risky = elsewhere & ~sum(bitboard.bit(tile_at(*place)) for place in rules.safe)
        self.pits = ObjectModel(bitboard, rules.pits, risky)
        self.enemies = ObjectModel(bitboard, rules.enemies, risky, lingers=rules.dead_stink)
        self.gold = ObjectModel(bitboard, rules.items if rules.quest else NONE, elsewhere)
        floors = [bitboard.all]
        if room := rules.room:
            floors = [bitboard.corner(width, height) for width in room.widths for height in room.heights]
        self.initial = KnowledgeBase(
            0, tuple(floors), self.pits.initial, (self.enemies.initial,), self.gold.initial, rules.arrows
        )

    def frontier(self, known: KnowledgeBase) -> TileSet:
        """The unvisited tiles next to visited ones, less those known not to exist."""
        return self.bitboard.neighbours(known.visited) & ~known.visited & known.floor

    def after_visit(self, known: KnowledgeBase, bit: TileSet, percept: TilePercept) -> KnowledgeBase:
        """The knowledge after surviving on a tile and sensing `percept` there."""
        return KnowledgeBase(
            known.visited | bit,
            tuple([floor for floor in known.floors if floor & bit]),
            self.pits.after_sensing(known.pits, bit, percept.breeze),
            self.after_smelling(known.enemies, bit, percept.stench),
            self.after_searching(known.gold, bit, percept.item, percept.glimmer),
            known.arrows,
            known.relaxed,
        )

    def after_smelling(self, cases: Cases, bit: TileSet, stench: bool) -> Cases:
        """The enemy cases that agree with a stench, or its absence, on a tile."""
        return self._plausible([self.enemies.after_sensing(case, bit, stench) for case in cases])

    def after_searching(self, gold: Constraints, bit: TileSet, found: bool, glimmer: bool) -> Constraints:
        """The gold's constraints after finding it on a tile or not, and sensing a glimmer or not."""
        if found and self.rules.quest:
            # A world from a file may have it on the start, where it is never drawn.
            return self.gold.after_removal(gold, bit) if bit & self.gold.allowed else Constraints(0, bit, 0)
        return (
            self.gold.after_sensing(gold, bit, glimmer)
            if self.rules.glimmer
            else self.gold.exclude(gold, bit)
        )

    def exclude(self, known: KnowledgeBase, tiles: TileSet) -> KnowledgeBase:
        """The knowledge after learning that some tiles hold no danger."""
        enemies = self._plausible([self.enemies.exclude(case, tiles) for case in known.enemies])
        return known._replace(pits=self.pits.exclude(known.pits, tiles), enemies=enemies)

    def after_bump(self, known: KnowledgeBase, bit: TileSet) -> KnowledgeBase:
        """The knowledge after finding that a tile is a wall."""
        if self.rules.room:
            return known._replace(floors=tuple(floor for floor in known.floors if not floor & bit))
        return self.exclude(known, bit)._replace(floors=(known.floor & ~bit,))

    def after_shot(self, known: KnowledgeBase, bit: TileSet, heading: int, scream: bool) -> KnowledgeBase:
        """The knowledge after firing from a tile. A miss says nothing about tiles behind a possible wall."""
        line, leaves_bitboard = self._line_of_fire(known, bit, heading)
        cases, missed = [], known.enemies
        for target in line:
            if scream:
                cases += [self.enemies.after_removal(case, target) for case in missed]
            missed = self._plausible([self.enemies.exclude(case, target) for case in missed])
            if not (scream or self.rules.room or target & known.visited):
                break
        if leaves_bitboard or not scream:
            cases += missed
        after = known._replace(enemies=self._plausible(cases), arrows=known.arrows - 1)
        return after if len(after.enemies) <= _MAX_CASES else _relax(after)

    def deduplicate(self, known: KnowledgeBase) -> KnowledgeBase:
        """Drop enemy cases that differ only in where the dead fell, keeping the cases' proportions.

        Such cases are equally likely if dead enemies leave no stench.
        """
        if len(known.enemies) < 2 or len(known.floors) > 1 or self.rules.dead_stink:
            return known
        alike = defaultdict(list)
        for case in known.enemies:
            alike[case._replace(taken=case.taken.bit_count())].append(case)
        repeats = math.gcd(*map(len, alike.values()))
        return known._replace(enemies=tuple(case for group in alike.values() for case in group[::repeats]))

    def copy_from(self, smaller: Bitboard, known: KnowledgeBase) -> KnowledgeBase:
        """Convert knowledge of a cave from a smaller bitboard, which it has outgrown."""

        def moved(tiles: TileSet) -> TileSet:
            return self.bitboard.copy_from(smaller, tiles)

        def widened(constraints: Constraints, model: ObjectModel) -> Constraints:
            maybe, taken, signals = map(moved, constraints)
            return Constraints(maybe | model.initial.maybe & new, taken, signals)

        new = self.bitboard.all ^ moved(smaller.all)
        return known._replace(
            visited=moved(known.visited),
            floors=(moved(known.floor) | new,),
            pits=widened(known.pits, self.pits),
            enemies=tuple(widened(case, self.enemies) for case in known.enemies),
        )

    def _line_of_fire(self, known: KnowledgeBase, bit: TileSet, heading: int) -> tuple[list[TileSet], bool]:
        """The tiles that an arrow may cross, and whether it may fly on beyond the bitboard."""
        line: list[TileSet] = []
        floor, reach = known.floor, self.rules.arrow_range or self.bitboard.size
        while len(line) < reach and (bit := self.bitboard.step(bit, heading)) & floor:
            line.append(bit)
        return line, not (bit or self.rules.room)

    def _plausible(self, cases: Iterable[Constraints]) -> Cases:
        return tuple(filter(self.enemies.is_plausible, cases))


def _relax(known: KnowledgeBase) -> KnowledgeBase:
    """Replace the enemy cases with one that each of them implies, so that nothing false is proven."""
    _, taken, signals = (reduce(int.__and__, tiles) for tiles in zip(*known.enemies, strict=True))
    maybe = reduce(or_, [case.maybe | case.taken for case in known.enemies]) & ~taken
    return known._replace(enemies=(Constraints(maybe, taken, signals),), relaxed=True)
