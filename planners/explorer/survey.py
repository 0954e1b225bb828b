"""The surroundings of a tile as sets of bits, which can be flooded and counted a whole window at a time."""

from collections import Counter
from collections.abc import Iterable
from typing import NamedTuple

import numpy as np

from planners.explorer.lattice import START, Tile, row_and_column
from world.arrays import Bools
from world.overlays import Mark

REACH = 12
"""How many tiles a window shows each way from its centre."""

_SIDE = 2 * REACH + 1
_WALLS_THAT_SUGGEST_AN_EDGE = 5
_UNKNOWN, _FREE, _WALL = Mark.UNKNOWN.value, Mark.FREE.value, Mark.WALL.value


def bits_at(offsets: Iterable[tuple[int, int]]) -> int:
    """The tiles at these rows and columns from a window's centre."""
    return sum(1 << (REACH + row) * _SIDE + REACH + column for row, column in offsets)


CENTRE = bits_at([(0, 0)])


def spread(tiles: int, over: int, steps: int) -> int:
    """The tiles within `steps` of these. Within REACH steps of the centre, nothing wraps round a side."""
    for _ in range(steps):
        tiles = (tiles | tiles << 1 | tiles >> 1 | tiles << _SIDE | tiles >> _SIDE) & over
    return tiles


class Window(NamedTuple):
    unknown: int
    walls: int


class _Axis:
    """Where the world probably ends, along the rows or along the columns."""

    def __init__(self) -> None:
        self._low, self._high = -1, 1
        """The lines just beyond the clear tiles."""
        self._walls: Counter[int] = Counter()

    def learn(self, line: int, clear: bool) -> None:
        if clear:
            self._low, self._high = min(self._low, line - 1), max(self._high, line + 1)
        else:
            self._walls[line] += 1

    def beyond_edges(self, centre: int) -> list[slice]:
        """The lines of a window that lie behind an outermost line in which it has met only walls."""
        beyond = []
        if centre - REACH < self._low and self._walls[self._low] >= _WALLS_THAT_SUGGEST_AN_EDGE:
            beyond.append(slice(self._low - centre + REACH))
        if centre + REACH > self._high and self._walls[self._high] >= _WALLS_THAT_SUGGEST_AN_EDGE:
            beyond.append(slice(self._high - centre + REACH + 1, None))
        return beyond


class Survey:
    """All that has been learnt. It never prunes or forgets, so idle time cannot show in it."""

    def __init__(self) -> None:
        self._marks = np.full((_SIDE, _SIDE), _UNKNOWN, np.uint8)
        self._start_row = self._start_column = REACH
        self._rows, self._columns = _Axis(), _Axis()
        self.learn(START, clear=True)

    def learn(self, tile: Tile, clear: bool) -> None:
        row, column = row_and_column(tile)
        self._make_room(row, column)
        self._marks[self._start_row + row, self._start_column + column] = _FREE if clear else _WALL
        self._rows.learn(row, clear)
        self._columns.learn(column, clear)

    def window(self, centre: Tile) -> Window:
        """Round a tile next to a known one. What lies beyond a likely edge of the world shows as wall."""
        row, column = row_and_column(centre)
        bottom, left = self._start_row + row - REACH, self._start_column + column - REACH
        marks = self._marks[bottom : bottom + _SIDE, left : left + _SIDE].copy()
        for rows in self._rows.beyond_edges(row):
            marks[rows] = _WALL
        for columns in self._columns.beyond_edges(column):
            marks[:, columns] = _WALL
        return Window(_pack(marks == _UNKNOWN), _pack(marks == _WALL))

    def _make_room(self, row: int, column: int) -> None:
        """Grow so that the windows of a tile's neighbours fit. Tripling keeps the copying rare."""
        height, width = self._marks.shape
        more_rows = 0 if abs(row) + REACH < self._start_row else height
        more_columns = 0 if abs(column) + REACH < self._start_column else width
        if more_rows or more_columns:
            margins = (more_rows, more_rows), (more_columns, more_columns)
            self._marks = np.pad(self._marks, margins, constant_values=_UNKNOWN)
            self._start_row += more_rows
            self._start_column += more_columns


def _pack(tiles: Bools) -> int:
    return int.from_bytes(np.packbits(tiles, bitorder="little").tobytes(), "little")
