"""Sets of tiles as the bits of one whole number: quick to combine, and fit to be keys of a cache."""

from collections.abc import Iterator
from typing import TypeVar

import numpy as np

from planners.explorer.coordinates import Tile, row_and_column, tile_at
from world.arrays import Bools, Words

Tiles = int
"""A set of tiles on a sheet. A `spot` is such a set with one tile."""

OneOrMany = TypeVar("OneOrMany", int, Words)


def spots(tiles: Tiles) -> Iterator[Tiles]:
    """Each tile on its own, row by row from the bottom left."""
    while tiles:
        spot = tiles & -tiles
        yield spot
        tiles ^= spot


class Sheet:
    """A rectangle of tiles, counted from the start. A spare bit after each row keeps the rows apart."""

    def __init__(self, rows: range, columns: range) -> None:
        self.rows, self.columns = rows, columns
        self._stride = len(columns) + 1
        self.bits = len(rows) * self._stride
        self.all = self.corner(len(columns), len(rows))

    def corner(self, width: int, height: int) -> Tiles:
        """A rectangle at the bottom left."""
        return sum(((1 << width) - 1) << (row * self._stride) for row in range(height))

    def spot(self, tile: Tile) -> Tiles:
        """Empty if the tile is off the sheet."""
        row, column = row_and_column(tile)
        if row not in self.rows or column not in self.columns:
            return 0
        return 1 << (row - self.rows.start) * self._stride + column - self.columns.start

    def tile(self, spot: Tiles) -> Tile:
        row, column = divmod(spot.bit_length() - 1, self._stride)
        return tile_at(self.rows[row], self.columns[column])

    def tiles(self, tiles: Tiles) -> Iterator[Tile]:
        return map(self.tile, spots(tiles))

    def beside(self, tiles: OneOrMany) -> OneOrMany:
        around = tiles << 1 | tiles >> 1 | tiles << self._stride | tiles >> self._stride
        return around & self.all  # type: ignore[return-value]  # numpy keeps the unsigned type

    def step(self, tiles: Tiles, heading: int) -> Tiles:
        shift = self._stride if heading % 2 else 1
        return (tiles << shift if heading < 2 else tiles >> shift) & self.all

    def to_array(self, tiles: Tiles) -> Bools:
        packed = np.frombuffer(tiles.to_bytes(self.bits // 8 + 1, "little"), np.uint8)
        bits = np.unpackbits(packed, count=self.bits, bitorder="little")
        return bits.reshape(-1, self._stride)[:, :-1].astype(bool)

    def copy_from(self, smaller: "Sheet", tiles: Tiles) -> Tiles:
        """A set of tiles of a sheet that lies within this one."""
        bits = np.zeros((len(self.rows), self._stride), bool)
        row, column = self.rows.index(smaller.rows.start), self.columns.index(smaller.columns.start)
        bits[row : row + len(smaller.rows), column : column + len(smaller.columns)] = smaller.to_array(tiles)
        return int.from_bytes(np.packbits(bits, bitorder="little").tobytes(), "little")
