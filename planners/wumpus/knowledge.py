"""What follows from the percepts by plain logic. Knowledge is a value, so look-ahead can imagine more."""

import math
from collections import defaultdict
from collections.abc import Iterable
from functools import reduce
from operator import or_
from typing import NamedTuple

from planners.explorer.coordinates import START, tile_at
from planners.wumpus.clues import Cases, Clues, Hidden
from planners.wumpus.sheet import Sheet, Tiles
from world.tiles.moves import TilePercept
from world.tiles.rules import NONE, TileRules

_MOST_CASES = 32


class Knowledge(NamedTuple):
    visited: Tiles
    floors: tuple[Tiles, ...]
    """One for each size that a room may still have. For a cave, all that is not known to be wall."""
    pits: Clues
    enemies: Cases
    gold: Clues
    arrows: int
    blurred: bool = False
    """Whether there were too many cases, and only what they had in common was kept."""

    @property
    def floor(self) -> Tiles:
        """The tiles that may exist."""
        return reduce(or_, self.floors, 0)

    @property
    def maybe_enemy(self) -> Tiles:
        return reduce(or_, [case.maybe for case in self.enemies], 0)

    @property
    def safe(self) -> Tiles:
        """The tiles that may exist, and are proven to hold no danger."""
        return self.floor & ~(self.pits.maybe | self.maybe_enemy)


def sheet_for(rules: TileRules) -> Sheet:
    """A room's largest size, or a first piece of a cave."""
    if rules.room:
        return Sheet(range(rules.room.heights[-1]), range(rules.room.widths[-1]))
    return Sheet(range(-16, 17), range(-16, 17))


class Logic:
    """How knowledge changes, under one game's rules. What cannot be yields knowledge that has no chance."""

    def __init__(self, rules: TileRules, sheet: Sheet) -> None:
        self.rules, self.sheet = rules, sheet
        elsewhere = sheet.all & ~sheet.spot(START)
        risky = elsewhere & ~sum(sheet.spot(tile_at(*place)) for place in rules.safe)
        self.pits = Hidden(sheet, rules.pits, risky)
        self.enemies = Hidden(sheet, rules.enemies, risky, lingers=rules.dead_stink)
        self.gold = Hidden(sheet, rules.items if rules.quest else NONE, elsewhere)
        floors = [sheet.all]
        if room := rules.room:
            floors = [sheet.corner(width, height) for width in room.widths for height in room.heights]
        self.at_first = Knowledge(
            0, tuple(floors), self.pits.at_first, (self.enemies.at_first,), self.gold.at_first, rules.arrows
        )

    def frontier(self, known: Knowledge) -> Tiles:
        return self.sheet.beside(known.visited) & ~known.visited & known.floor

    def arrived(self, known: Knowledge, spot: Tiles, percept: TilePercept) -> Knowledge:
        """After standing on a tile and living."""
        return Knowledge(
            known.visited | spot,
            tuple([floor for floor in known.floors if floor & spot]),
            self.pits.sensed(known.pits, spot, percept.breeze),
            self.smelled(known.enemies, spot, percept.stench),
            self.searched(known.gold, spot, percept.item, percept.glimmer),
            known.arrows,
            known.blurred,
        )

    def smelled(self, cases: Cases, spot: Tiles, stench: bool) -> Cases:
        return self._plausible([self.enemies.sensed(case, spot, stench) for case in cases])

    def searched(self, gold: Clues, spot: Tiles, found: bool, glimmer: bool) -> Clues:
        if found and self.rules.quest:
            # A world from a file may have it on the start, where it is never drawn.
            return self.gold.taken(gold, spot) if spot & self.gold.allowed else Clues(0, spot, 0)
        return self.gold.sensed(gold, spot, glimmer) if self.rules.glimmer else self.gold.cleared(gold, spot)

    def cleared(self, known: Knowledge, tiles: Tiles) -> Knowledge:
        """After learning that tiles hold no danger."""
        enemies = self._plausible([self.enemies.cleared(case, tiles) for case in known.enemies])
        return known._replace(pits=self.pits.cleared(known.pits, tiles), enemies=enemies)

    def bumped(self, known: Knowledge, spot: Tiles) -> Knowledge:
        if self.rules.room:
            return known._replace(floors=tuple(floor for floor in known.floors if not floor & spot))
        return self.cleared(known, spot)._replace(floors=(known.floor & ~spot,))

    def shot(self, known: Knowledge, spot: Tiles, heading: int, scream: bool) -> Knowledge:
        """After firing from a tile. A miss says nothing of what is behind a tile that may be a wall."""
        line, leaves_sheet = self._line_of_fire(known, spot, heading)
        cases, missed = [], known.enemies
        for target in line:
            if scream:
                cases += [self.enemies.taken(case, target) for case in missed]
            missed = self._plausible([self.enemies.cleared(case, target) for case in missed])
            if not (scream or self.rules.room or target & known.visited):
                break
        if leaves_sheet or not scream:
            cases += missed
        after = known._replace(enemies=self._plausible(cases), arrows=known.arrows - 1)
        return after if len(after.enemies) <= _MOST_CASES else _blurred(after)

    def without_repeats(self, known: Knowledge) -> Knowledge:
        """Where the dead leave no trace, cases that differ only in where they fell are equally likely."""
        if len(known.enemies) < 2 or len(known.floors) > 1 or self.rules.dead_stink:
            return known
        alike = defaultdict(list)
        for case in known.enemies:
            alike[case._replace(taken=case.taken.bit_count())].append(case)
        repeats = math.gcd(*map(len, alike.values()))
        return known._replace(enemies=tuple(case for group in alike.values() for case in group[::repeats]))

    def copy_from(self, smaller: Sheet, known: Knowledge) -> Knowledge:
        """Knowledge of a cave, from a sheet that it has outgrown."""

        def moved(tiles: Tiles) -> Tiles:
            return self.sheet.copy_from(smaller, tiles)

        def widened(clues: Clues, hidden: Hidden) -> Clues:
            maybe, taken, signals = map(moved, clues)
            return Clues(maybe | hidden.at_first.maybe & new, taken, signals)

        new = self.sheet.all ^ moved(smaller.all)
        return known._replace(
            visited=moved(known.visited),
            floors=(moved(known.floor) | new,),
            pits=widened(known.pits, self.pits),
            enemies=tuple(widened(case, self.enemies) for case in known.enemies),
        )

    def _line_of_fire(self, known: Knowledge, spot: Tiles, heading: int) -> tuple[list[Tiles], bool]:
        """The tiles that an arrow may cross, and whether it may fly on beyond the sheet."""
        line: list[Tiles] = []
        floor, reach = known.floor, self.rules.arrow_range or self.sheet.bits
        while len(line) < reach and (spot := self.sheet.step(spot, heading)) & floor:
            line.append(spot)
        return line, not (spot or self.rules.room)

    def _plausible(self, cases: Iterable[Clues]) -> Cases:
        return tuple(filter(self.enemies.is_plausible, cases))


def _blurred(known: Knowledge) -> Knowledge:
    """One case that allows all that any of them does, so that it proves nothing false."""
    _, taken, signals = (reduce(int.__and__, tiles) for tiles in zip(*known.enemies, strict=True))
    maybe = reduce(or_, [case.maybe | case.taken for case in known.enemies]) & ~taken
    return known._replace(enemies=(Clues(maybe, taken, signals),), blurred=True)
