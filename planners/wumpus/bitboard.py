"""Bitboards: sets of tiles as the bits of one integer, which are quick to combine and can be cache keys."""

from collections.abc import Iterator
from typing import TypeVar

import numpy as np

from planners.explorer.coordinates import Tile, row_and_column, tile_at
from world.core.arrays import Bools, Words

TileSet = int
"""A set of tiles in some `Bitboard`'s layout. A variable named `bit` holds a set of one tile."""

OneOrMany = TypeVar("OneOrMany", int, Words)


def single_bits(tiles: TileSet) -> Iterator[TileSet]:
    """Each tile of a set as a set of its own, row by row from the bottom left."""
    while tiles:
        bit = tiles & -tiles
        yield bit
        tiles ^= bit


class Bitboard:
    """The layout of a rectangle of tiles as bits, with the operations on a `TileSet` that depend on it.

    Rows and columns count from the start. A spare bit after each row stops shifts from wrapping round.
    """

    def __init__(self, rows: range, columns: range) -> None:
        self.rows, self.columns = rows, columns
        self._stride = len(columns) + 1
        self.size = len(rows) * self._stride
        """The number of bits, with the spare ones."""
        self.all = self.corner(len(columns), len(rows))

    def corner(self, width: int, height: int) -> TileSet:
        """The tiles of a rectangle at the bottom left."""
        return sum(((1 << width) - 1) << (row * self._stride) for row in range(height))

    def bit(self, tile: Tile) -> TileSet:
        """The set of one tile, which is empty if the tile is outside the rectangle."""
        row, column = row_and_column(tile)
        if row not in self.rows or column not in self.columns:
            return 0
        return 1 << (row - self.rows.start) * self._stride + column - self.columns.start

    def tile(self, bit: TileSet) -> Tile:
        """The inverse of `bit`."""
        row, column = divmod(bit.bit_length() - 1, self._stride)
        return tile_at(self.rows[row], self.columns[column])

    def tiles(self, tiles: TileSet) -> Iterator[Tile]:
        return map(self.tile, single_bits(tiles))

    def neighbours(self, tiles: OneOrMany) -> OneOrMany:
        """The tiles that share a side with any of `tiles`."""
        around = tiles << 1 | tiles >> 1 | tiles << self._stride | tiles >> self._stride
        return around & self.all  # type: ignore[return-value]  # numpy keeps the unsigned type

    def step(self, tiles: TileSet, heading: int) -> TileSet:
        """The tiles shifted one step along a heading."""
        shift = self._stride if heading % 2 else 1
        return (tiles << shift if heading < 2 else tiles >> shift) & self.all

    def to_array(self, tiles: TileSet) -> Bools:
        """The set as an array by [row, column]."""
        packed = np.frombuffer(tiles.to_bytes(self.size // 8 + 1, "little"), np.uint8)
        bits = np.unpackbits(packed, count=self.size, bitorder="little")
        return bits.reshape(-1, self._stride)[:, :-1].astype(bool)

    def copy_from(self, smaller: "Bitboard", tiles: TileSet) -> TileSet:
        """Convert a set from the layout of a rectangle that lies within this one."""
        bits = np.zeros((len(self.rows), self._stride), bool)
        row, column = self.rows.index(smaller.rows.start), self.columns.index(smaller.columns.start)
        bits[row : row + len(smaller.rows), column : column + len(smaller.columns)] = smaller.to_array(tiles)
        return int.from_bytes(np.packbits(bits, bitorder="little").tobytes(), "little")
