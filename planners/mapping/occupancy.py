"""A log-odds occupancy grid that grows on demand and keeps a distance transform of its walls up to date."""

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

# Log-odds are stored in twentieths.
_LOG_ODDS_HIT, _LOG_ODDS_MISS = 17, -8  # p(wall) = 0.7 in the cell of a hit, and 0.4 before it
_LOG_ODDS_MIN, _LOG_ODDS_MAX = -100, 70  # clamped, so that a moved crate is soon forgotten
_HYSTERESIS = 8  # a mark changes only this far beyond even odds, so that noise causes no flicker
_HIT_DEPTH = 0.3  # cells added to the range of a hit, since a wall lies behind its surface

SquaredDistances = NDArray[np.uint16]


class OccupancyGrid:
    """A map of square cells, built from whisker readings taken at known poses.

    Arrays are indexed [row, column], with row 0 at the bottom. They are replaced whenever the grid grows, so
    do not keep them. Growing past `MAX_CELLS` raises a UserError.
    """

    def __init__(
        self, resolution: float, max_distance: float, x: float, y: float, dropout: float = 0
    ) -> None:
        """The grid starts around (x, y), and tracks distances to walls up to `max_distance` metres.

        The higher the whiskers' `dropout`, the less a whisker that feels nothing counts as evidence of free
        space.
        """
        self._no_hit_evidence = min(round(_LOG_ODDS_MISS * (1 - dropout) ** 3), -1)
        self.resolution, self._max_distance = resolution, max_distance
        reach = math.ceil(max_distance / resolution)
        self.max_clearance = reach * reach
        offsets = np.argwhere(np.ones((2 * reach + 1,) * 2)) - reach
        offsets = np.column_stack([offsets, np.square(offsets).sum(axis=1)])
        self._offsets = offsets[np.argsort(offsets[:, 2], kind="stable")][
            : (offsets[:, 2] < self.max_clearance).sum()
        ]
        self._corner = math.floor(x / resolution), math.floor(y / resolution)
        self.log_odds = np.zeros((0, 0), np.int8)
        self.marks: Bytes = np.zeros((0, 0), np.uint8)
        """The `Mark` of each cell: UNKNOWN, FREE or WALL."""
        self.clearance: SquaredDistances = np.zeros((0, 0), np.uint16)
        """The squared distance in cells to the nearest wall, up to `max_clearance`; 0 along the border."""
        self.tags: Bytes = np.zeros((0, 0), np.uint8)
        """A byte for each cell, for a planner's own use. New cells have 0."""
        self.include(x, y, 0)

    @property
    def origin(self) -> tuple[float, float]:
        """The lower-left corner, in metres."""
        return self._corner[0] * self.resolution, self._corner[1] * self.resolution

    def to_cells(self, x: float, y: float) -> tuple[float, float]:
        """The fractional column and row of a point."""
        return x / self.resolution - self._corner[0], y / self.resolution - self._corner[1]

    def cell_at(self, x: float, y: float) -> tuple[int, int]:
        """The row and column of the cell that holds a point."""
        column, row = self.to_cells(x, y)
        return int(row), int(column)

    def centres(self, numbers: Ints) -> Floats:
        """Rows of x, y for the centres of cells that are numbered row by row."""
        rows, columns = np.divmod(numbers, self.marks.shape[1])
        points: Floats = (np.column_stack([columns, rows]) + 0.5 + self._corner) * self.resolution
        return points

    def include(self, x: float, y: float, reach: float) -> None:
        """Grow to hold everything within `reach` of a point, plus a margin for routes around it."""
        (column, row), (height, width) = self.to_cells(x, y), self.marks.shape
        margin = (reach + 2 * self._max_distance) / self.resolution + 3
        lacking = margin - row, row + margin - height, margin - column, column + margin - width
        if max(lacking) <= 0:
            return
        sides = height, height, width, width
        below, above, left, right = (
            math.ceil(lack + margin + side / 8) if lack > 0 else 0
            for lack, side in zip(lacking, sides, strict=True)
        )
        if (height + below + above) * (width + left + right) > MAX_CELLS:
            raise UserError(f"the occupancy grid would pass {MAX_CELLS:,} cells; raise {RESOLUTION.key}")
        padding = (below, above), (left, right)
        self._set_border(self.max_clearance)
        self.log_odds, self.marks, self.tags = (
            np.pad(self.log_odds, padding),
            np.pad(self.marks, padding),
            np.pad(self.tags, padding),
        )
        self.clearance = np.pad(self.clearance, padding, constant_values=self.max_clearance)
        self._set_border(0)
        self._corner = self._corner[0] - left, self._corner[1] - below

    def add_scan(
        self, x: float, y: float, heading: float, angles: Floats, ranges: Floats, feels: Bools
    ) -> None:
        """Update the grid with one reading of each whisker, taken at a pose."""
        self.include(x, y, _longest(ranges))
        scan = (
            *self.to_cells(x, y),
            heading,
            angles,
            ranges,
            feels,
            1 / self.resolution,
            self._no_hit_evidence,
        )
        _add_scan(self.log_odds, self.marks, self.clearance, self._offsets, self.max_clearance, *scan)

    def clear_weak_walls(self) -> bool:
        """Clear the walls that a few stray readings could have made. Returns whether there were any."""
        weak = np.argwhere((self.marks == Mark.WALL.value) & (self.log_odds <= 2 * _LOG_ODDS_HIT)).tolist()
        for row, column in weak:
            self.log_odds[row, column], self.marks[row, column] = 0, Mark.FREE
            _remove_wall(self.marks, self.clearance, self._offsets, self.max_clearance, row, column)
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
    log_odds: NDArray[np.int8],
    marks: Bytes,
    clearance: SquaredDistances,
    offsets: Ints,
    max_clearance: int,
    x: float,
    y: float,
    heading: float,
    angles: Floats,
    ranges: Floats,
    feels: Bools,
    cells_per_metre: float,
    no_hit_evidence: int,
) -> None:
    """Apply the inverse sensor model along each ray. x and y are in cells."""
    for whisker in range(len(angles)):
        length = ranges[whisker] * cells_per_metre + (_HIT_DEPTH if feels[whisker] else 0.0)
        dx, dy = length * math.cos(heading + angles[whisker]), length * math.sin(heading + angles[whisker])
        end, steps = (int(y + dy), int(x + dx)), math.ceil(max(abs(dx), abs(dy)))
        for step in range(steps):
            row, column = int(y + dy * (step / steps)), int(x + dx * (step / steps))
            if log_odds[row, column] > _LOG_ODDS_MIN and (row, column) != end:
                _update_cell(
                    log_odds,
                    marks,
                    clearance,
                    offsets,
                    max_clearance,
                    row,
                    column,
                    _LOG_ODDS_MISS if feels[whisker] else no_hit_evidence,
                )
                if marks[row, column] == Mark.WALL and not feels[whisker]:
                    break  # more likely the whisker dropped out than that the wall has gone
        if feels[whisker]:
            _update_cell(log_odds, marks, clearance, offsets, max_clearance, end[0], end[1], _LOG_ODDS_HIT)


@inlined
def _update_cell(
    log_odds: NDArray[np.int8],
    marks: Bytes,
    clearance: SquaredDistances,
    offsets: Ints,
    max_clearance: int,
    row: int,
    column: int,
    evidence: int,
) -> None:
    """Add `evidence` to a cell's log-odds, and update its mark and the clearance around it."""
    updated = min(max(log_odds[row, column] + evidence, _LOG_ODDS_MIN), _LOG_ODDS_MAX)
    log_odds[row, column] = updated
    if updated > _HYSTERESIS and marks[row, column] != Mark.WALL:
        marks[row, column] = Mark.WALL.value
        for offset in range(len(offsets)):
            near = row + offsets[offset, 0], column + offsets[offset, 1]
            clearance[near] = min(clearance[near], offsets[offset, 2])
    elif updated < -_HYSTERESIS and marks[row, column] == Mark.WALL:
        marks[row, column] = Mark.FREE.value
        _remove_wall(marks, clearance, offsets, max_clearance, row, column)
    elif updated <= _LOG_ODDS_MISS and marks[row, column] == Mark.UNKNOWN:
        marks[row, column] = Mark.FREE.value


@kernel
def _remove_wall(
    marks: Bytes, clearance: SquaredDistances, offsets: Ints, max_clearance: int, row: int, column: int
) -> None:
    """Recompute the clearance of the cells whose nearest wall this was. `offsets` is sorted by distance."""
    first_as_far = 0
    for offset in range(len(offsets)):
        if offsets[offset, 2] > offsets[first_as_far, 2]:
            first_as_far = offset
        near_row, near_column = row + offsets[offset, 0], column + offsets[offset, 1]
        if clearance[near_row, near_column] == offsets[offset, 2]:
            clearance[near_row, near_column] = max_clearance
            for other in range(first_as_far, len(offsets)):
                if marks[near_row + offsets[other, 0], near_column + offsets[other, 1]] == Mark.WALL:
                    clearance[near_row, near_column] = offsets[other, 2]
                    break
