"""A planner's true mean score in the textbook wumpus world, with no sampling.

All 7,372,800 worlds are played at once, split by what the player senses. This shares no logic with the
game or with the planners' inference. Tile 4 × row + column is a bit of a whole number.
"""

from collections.abc import Callable, Iterator
from functools import cache
from itertools import product
from typing import NamedTuple

import numpy as np

from planners.wumpus import CavePlanner
from world.tiles.moves import EAST, OFFSETS, TileAction, TilePercept, heading_after

_OFF_THE_START = 0xFFFE
_PITS = np.arange(0, 1 << 16, 2)
_CHANCES = 0.2 ** np.bitwise_count(_PITS) * 0.8 ** (15 - np.bitwise_count(_PITS))


def _line(tile: int, heading: int) -> list[int]:
    (row, column), (up, across) = divmod(tile, 4), OFFSETS[heading]
    places = [(row + far * up, column + far * across) for far in (1, 2, 3)]
    return [4 * row + column for row, column in places if 0 <= row < 4 and 0 <= column < 4]


@cache
def _chance_of_pits(no_pit: int, breezes: frozenset[int]) -> float:
    agrees = _PITS & no_pit == 0
    for beside in breezes:
        agrees &= _PITS & beside != 0
    return float(_CHANCES[agrees].sum())


class Branch(NamedTuple):
    """The worlds that have given the same percepts, and the game in them."""

    percepts: tuple[TilePercept, ...] = ()
    no_pit: int = 0
    breezes: frozenset[int] = frozenset()
    wumpus: int = _OFF_THE_START
    gold: int = _OFF_THE_START
    tile: int = 0
    heading: int = EAST
    alive: bool = True
    rich: bool = False

    @property
    def chance(self) -> float:
        places = self.wumpus.bit_count() * self.gold.bit_count()
        return places and places / 225 * _chance_of_pits(self.no_pit, self.breezes)

    def sensing(self, scream: bool = False) -> Iterator["Branch"]:
        """Its parts in which the player is alive, by the next percept."""
        here = 1 << self.tile
        beside = sum(1 << tile for heading in range(4) for tile in _line(self.tile, heading)[:1])
        wumpus = self.wumpus & ~here if self.alive else self.wumpus
        for breeze, stench, glitter in product((False, True), (False, True), (False, True)[: 2 - self.rich]):
            percept = TilePercept(False, glitter, self.tile == 0, breeze, stench, False, scream)
            part = self._replace(
                percepts=(*self.percepts, percept),
                no_pit=self.no_pit | here | (0 if breeze else beside),
                breezes=self.breezes | {beside} if breeze else self.breezes,
                wumpus=wumpus & (beside | here if stench else ~(beside | here)),
                gold=self.gold if self.rich else self.gold & (here if glitter else ~here),
            )
            if part.chance:
                yield part


def true_mean(new_player: Callable[[], CavePlanner]) -> tuple[float, float]:
    """The mean score, and the mean if every action but a shot were free."""
    walking = rest = 0.0
    pending: list[tuple[Branch, CavePlanner | None]] = [(part, None) for part in Branch().sensing()]
    while pending:
        branch, player = pending.pop()
        if player is None:
            player = new_player()
            for percept in branch.percepts[:-1]:
                player.decide(percept)
        action, chance = player.decide(branch.percepts[-1]), branch.chance
        if action is TileAction.SHOOT:
            line = sum(1 << tile for tile in _line(branch.tile, branch.heading))
            hit = branch._replace(wumpus=branch.wumpus & line, alive=False)
            parts = [*hit.sensing(scream=True), *branch._replace(wumpus=branch.wumpus & ~line).sensing()]
            rest -= 10 * chance
        elif action is TileAction.STOP:
            parts, walking, rest = [], walking + chance, rest + 1000 * chance * branch.rich
        else:
            moved = branch._replace(
                tile=_line(branch.tile, branch.heading)[0] if action is TileAction.MOVE else branch.tile,
                heading=heading_after(action, branch.heading),
                rich=branch.rich or action is TileAction.GRAB,
            )
            parts, walking = list(moved.sensing()), walking + chance
            rest -= 1000 * (chance - sum(part.chance for part in parts))
        pending += [(part, None if number else player) for number, part in enumerate(parts)]
    return rest - walking, rest
