"""A log-odds occupancy grid that grows as it is filled, and knows how far each cell is from a wall."""

import math

import numpy as np
from numpy.typing import NDArray

from world.core.arrays import Bools, Bytes, Floats, Ints
from world.core.errors import UserError
from world.core.kernels import inlined, kernel
from world.overlays import Mark
from world.parameters import Parameter

RESOLUTION = Parameter(
    "mapping.resolution", 0.05, "The side of a cell of the occupancy grid", "m", 0.02, 0.5, live=False
)
MAX_CELLS = 60_000_000

# Log-odds are kept in twentieths.
_HIT, _MISS = 17, -8  # a reading makes its cell a wall with probability 0.7, and those before it 0.4
_LEAST, _MOST = -100, 70  # bounded, so that a crate that has moved is soon forgotten
_DOUBT = 8  # a cell changes its mark only this far beyond even odds, so that noise makes no flicker
_INTO_WALL = 0.3  # of a cell: a hit counts this far beyond its reading, as a wall lies behind its face

Squares = NDArray[np.uint16]


class OccupancyGrid:
    """Arrays are [row, column], with row 0 at the bottom. They are replaced whenever the grid grows."""

    def __init__(self, resolution: float, horizon: float, x: float, y: float, dropout: float = 0) -> None:
        """Distances to walls are kept up to `horizon`. The grid begins around (x, y).

        The more that whiskers drop out, the less is made of one that feels nothing.
        """
        self._silence = min(round(_MISS * (1 - dropout) ** 3), -1)
        self.resolution, self._horizon = resolution, horizon
        reach = math.ceil(horizon / resolution)
        self.far = reach * reach
        offsets = np.argwhere(np.ones((2 * reach + 1,) * 2)) - reach
        offsets = np.column_stack([offsets, np.square(offsets).sum(axis=1)])
        self._offsets = offsets[np.argsort(offsets[:, 2], kind="stable")][: (offsets[:, 2] < self.far).sum()]
        self._corner = math.floor(x / resolution), math.floor(y / resolution)
        self.odds = np.zeros((0, 0), np.int8)
        self.marks: Bytes = np.zeros((0, 0), np.uint8)
        """UNKNOWN, FREE or WALL."""
        self.clearance: Squares = np.zeros((0, 0), np.uint16)
        """The squared distance in cells to the nearest wall, up to `far`. It is 0 along the border."""
        self.notes: Bytes = np.zeros((0, 0), np.uint8)
        """For a planner's own use."""
        self.include(x, y, 0)

    @property
    def origin(self) -> tuple[float, float]:
        return self._corner[0] * self.resolution, self._corner[1] * self.resolution

    def to_cells(self, x: float, y: float) -> tuple[float, float]:
        """Column and row, with their fractions."""
        return x / self.resolution - self._corner[0], y / self.resolution - self._corner[1]

    def cell_at(self, x: float, y: float) -> tuple[int, int]:
        column, row = self.to_cells(x, y)
        return int(row), int(column)

    def centres(self, numbers: Ints) -> Floats:
        """x and y of cells that are numbered row by row."""
        rows, columns = np.divmod(numbers, self.marks.shape[1])
        points: Floats = (np.column_stack([columns, rows]) + 0.5 + self._corner) * self.resolution
        return points

    def include(self, x: float, y: float, reach: float) -> None:
        """Grow to hold all within `reach` of a point, with room to walk round whatever is there."""
        (column, row), (height, width) = self.to_cells(x, y), self.marks.shape
        room = (reach + 2 * self._horizon) / self.resolution + 3
        lacking = room - row, row + room - height, room - column, column + room - width
        if max(lacking) <= 0:
            return
        sides = height, height, width, width
        below, above, left, right = (
            math.ceil(lack + room + side / 8) if lack > 0 else 0
            for lack, side in zip(lacking, sides, strict=True)
        )
        if (height + below + above) * (width + left + right) > MAX_CELLS:
            raise UserError(f"the occupancy grid would pass {MAX_CELLS:,} cells; raise {RESOLUTION.key}")
        padding = (below, above), (left, right)
        self._set_border(self.far)
        self.odds, self.marks, self.notes = (
            np.pad(self.odds, padding),
            np.pad(self.marks, padding),
            np.pad(self.notes, padding),
        )
        self.clearance = np.pad(self.clearance, padding, constant_values=self.far)
        self._set_border(0)
        self._corner = self._corner[0] - left, self._corner[1] - below

    def add_scan(
        self, x: float, y: float, heading: float, angles: Floats, ranges: Floats, feels: Bools
    ) -> None:
        """Take in the readings of one animat's whiskers."""
        self.include(x, y, _longest(ranges))
        scan = *self.to_cells(x, y), heading, angles, ranges, feels, 1 / self.resolution, self._silence
        _add_scan(self.odds, self.marks, self.clearance, self._offsets, self.far, *scan)

    def forget_weak_walls(self) -> bool:
        """Clear the walls that a few stray readings could have made. Returns whether there were any."""
        weak = np.argwhere((self.marks == Mark.WALL.value) & (self.odds <= 2 * _HIT)).tolist()
        for row, column in weak:
            self.odds[row, column], self.marks[row, column] = 0, Mark.FREE
            _forget_wall(self.marks, self.clearance, self._offsets, self.far, row, column)
        return bool(weak)

    def _set_border(self, value: int) -> None:
        if self.clearance.size:
            self.clearance[[0, -1]] = self.clearance[:, [0, -1]] = value


@kernel
def _longest(ranges: Floats) -> float:
    longest = 0.0
    for length in ranges:
        longest = max(longest, length)
    return longest


@kernel
def _add_scan(
    odds: NDArray[np.int8],
    marks: Bytes,
    clearance: Squares,
    offsets: Ints,
    far: int,
    x: float,
    y: float,
    heading: float,
    angles: Floats,
    ranges: Floats,
    feels: Bools,
    cells_a_metre: float,
    silence: int,
) -> None:
    for whisker in range(len(angles)):
        length = ranges[whisker] * cells_a_metre + (_INTO_WALL if feels[whisker] else 0.0)
        dx, dy = length * math.cos(heading + angles[whisker]), length * math.sin(heading + angles[whisker])
        end, steps = (int(y + dy), int(x + dx)), math.ceil(max(abs(dx), abs(dy)))
        for step in range(steps):
            row, column = int(y + dy * (step / steps)), int(x + dx * (step / steps))
            if odds[row, column] > _LEAST and (row, column) != end:
                _weigh(
                    odds, marks, clearance, offsets, far, row, column, _MISS if feels[whisker] else silence
                )
                if marks[row, column] == Mark.WALL and not feels[whisker]:
                    break  # more likely the whisker dropped out than that the wall has gone
        if feels[whisker]:
            _weigh(odds, marks, clearance, offsets, far, end[0], end[1], _HIT)


@inlined
def _weigh(
    odds: NDArray[np.int8],
    marks: Bytes,
    clearance: Squares,
    offsets: Ints,
    far: int,
    row: int,
    column: int,
    evidence: int,
) -> None:
    belief = min(max(odds[row, column] + evidence, _LEAST), _MOST)
    odds[row, column] = belief
    if belief > _DOUBT and marks[row, column] != Mark.WALL:
        marks[row, column] = Mark.WALL.value
        for offset in range(len(offsets)):
            near = row + offsets[offset, 0], column + offsets[offset, 1]
            clearance[near] = min(clearance[near], offsets[offset, 2])
    elif belief < -_DOUBT and marks[row, column] == Mark.WALL:
        marks[row, column] = Mark.FREE.value
        _forget_wall(marks, clearance, offsets, far, row, column)
    elif belief <= _MISS and marks[row, column] == Mark.UNKNOWN:
        marks[row, column] = Mark.FREE.value


@kernel
def _forget_wall(marks: Bytes, clearance: Squares, offsets: Ints, far: int, row: int, column: int) -> None:
    """Cells whose nearest wall this was look for the next nearest. Offsets are sorted by distance."""
    first_as_far = 0
    for offset in range(len(offsets)):
        if offsets[offset, 2] > offsets[first_as_far, 2]:
            first_as_far = offset
        near_row, near_column = row + offsets[offset, 0], column + offsets[offset, 1]
        if clearance[near_row, near_column] == offsets[offset, 2]:
            clearance[near_row, near_column] = far
            for other in range(first_as_far, len(offsets)):
                if marks[near_row + offsets[other, 0], near_column + offsets[other, 1]] == Mark.WALL:
                    clearance[near_row, near_column] = offsets[other, 2]
                    break
