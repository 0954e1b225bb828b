"""Tiles as whole numbers, counted from the start, so that a map can grow any way without renumbering."""

from typing import NamedTuple, TypeVar

from world.arrays import Ints
from world.tiles.moves import OFFSETS, Action, heading_after

Tile = int
OneOrMany = TypeVar("OneOrMany", int, Ints)

START: Tile = 0

# Wider than any map. A power of two would make the tiles of a column collide in sets.
_ROW = 1_000_003


def tile_at(row: int, column: int) -> Tile:
    return row * _ROW + column


def row_and_column(tile: OneOrMany) -> tuple[OneOrMany, OneOrMany]:
    row = (tile + _ROW // 2) // _ROW
    return row, tile - row * _ROW


STEPS = tuple(tile_at(*offset) for offset in OFFSETS)
"""What a move adds to a tile, by heading."""

CORNERS = tuple(STEPS[heading] + STEPS[(heading + 1) % 4] for heading in range(4))
"""The diagonal steps: each lies between a heading and the one to its left."""


class Pose(NamedTuple):
    tile: Tile
    heading: int

    @property
    def ahead(self) -> Tile:
        return self.tile + STEPS[self.heading]

    def after(self, action: Action) -> "Pose":
        """Where an action leads if nothing is in the way."""
        if action is Action.MOVE:
            return Pose(self.ahead, self.heading)
        return Pose(self.tile, heading_after(action, self.heading))
