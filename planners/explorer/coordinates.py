"""Tile coordinates relative to the start, packed into one integer so that a map can grow in any direction."""

from typing import NamedTuple, TypeVar

from world.core.arrays import Ints
from world.tiles.moves import OFFSETS, TileAction, heading_after

Tile = int
OneOrMany = TypeVar("OneOrMany", int, Ints)

START: Tile = 0

# Wider than any map. A power of two would make the tiles of a column collide in sets.
_ROW_STRIDE = 1_000_003


def tile_at(row: int, column: int) -> Tile:
    """The tile at a row and column, which count from the start and may be negative."""
    return row * _ROW_STRIDE + column


def row_and_column(tile: OneOrMany) -> tuple[OneOrMany, OneOrMany]:
    """The inverse of `tile_at`, for one tile or an array of them."""
    row = (tile + _ROW_STRIDE // 2) // _ROW_STRIDE
    return row, tile - row * _ROW_STRIDE


STEPS = tuple(tile_at(*offset) for offset in OFFSETS)
"""What a move adds to a tile, by heading."""

CORNERS = tuple(STEPS[heading] + STEPS[(heading + 1) % 4] for heading in range(4))
"""The diagonal steps: each lies between a heading and the one to its left."""


class TilePose(NamedTuple):
    """A tile and a heading."""

    tile: Tile
    heading: int

    @property
    def ahead(self) -> Tile:
        return self.tile + STEPS[self.heading]

    def after(self, action: TileAction) -> "TilePose":
        """The pose that an action leads to if nothing is in the way."""
        if action is TileAction.MOVE:
            return TilePose(self.ahead, self.heading)
        return TilePose(self.tile, heading_after(action, self.heading))
