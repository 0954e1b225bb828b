"""Jump point search: shortest routes on a grid where a diagonal step costs √2 and never cuts a corner.

This is A* with Harabor and Grastien's pruning. Of all equally short routes it tries only the one that takes
its diagonal steps first, so it expands cells only where a wall ends. Straight jumps are looked up in a table.
Cells are numbered along the rows of the grid, which is padded with a blocked border.
"""

import heapq
import math
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from world.core.arrays import Bools, Floats, Ints
from world.core.kernels import allocating_kernel, kernel

_LONGEST_JUMP = 2**16 - 1  # stopping early does no harm, and keeps the table small
_ROOT_TWO = math.sqrt(2)


class _JumpGrid(NamedTuple):
    """A flattened, padded grid with its table of straight jumps."""

    free: Bools
    width: int
    jumps: NDArray[np.uint16]
    """By [direction, cell]: the steps straight on to a blocked cell or one with a forced neighbour."""


def route_lengths(free: Bools, starts: Ints, goals: Ints) -> Floats:
    """The shortest length between each pair of cells, given as rows of row, column; inf if there is none."""
    ends = np.stack([starts, goals]).reshape(2, -1, 2)
    if ((ends < 0) | (ends >= free.shape)).any():
        raise ValueError("a start or goal lies off the grid")
    padded = np.ascontiguousarray(np.pad(free, 1))
    grid = _JumpGrid(padded.ravel(), padded.shape[1], np.zeros((4, padded.size), np.uint16))
    for dx, dy in ((1, 0), (-1, 0), (0, 1), (0, -1)):
        _tabulate_jumps(grid, dx, dy)
    cells = (ends[..., 0] + 1) * grid.width + ends[..., 1] + 1
    return np.array([_a_star(grid, start, goal) for start, goal in cells.T.tolist()], float)


@kernel
def _direction_index(dx: int, dy: int) -> int:
    return 2 * abs(dy) + int(dx + dy > 0)


@kernel
def _has_forced_neighbour(grid: _JumpGrid, cell: int, step: int, side: int) -> bool:
    """Whether a wall on one side ends on stepping into `cell`."""
    return bool(grid.free[cell + side] and not grid.free[cell + side - step])


@kernel
def _tabulate_jumps(grid: _JumpGrid, dx: int, dy: int) -> None:
    step, side, jumps = dx + dy * grid.width, dy + dx * grid.width, grid.jumps[_direction_index(dx, dy)]
    for count in range(len(jumps)):
        cell = count if step < 0 else len(jumps) - 1 - count  # so that the cell ahead is done already
        if grid.free[cell]:
            ahead = cell + step
            stops = (
                not grid.free[ahead]
                or _has_forced_neighbour(grid, ahead, step, side)
                or _has_forced_neighbour(grid, ahead, step, -side)
            )
            jumps[cell] = 1 if stops else min(jumps[ahead] + 1, _LONGEST_JUMP)


@kernel
def _jump_straight(grid: _JumpGrid, cell: int, dx: int, dy: int, goal: int) -> int:
    """The steps along a row or column to the next jump point, or 0 if there is none."""
    step, steps = dx + dy * grid.width, np.int64(grid.jumps[_direction_index(dx, dy), cell])
    if 0 < (goal - cell) * (dx + dy) <= steps * abs(step) and (goal - cell) % step == 0:
        return (goal - cell) // step
    return int(steps) if grid.free[cell + steps * step] else 0


@kernel
def _jump(grid: _JumpGrid, cell: int, dx: int, dy: int, goal: int) -> int:
    """The steps to the next jump point, or 0. A diagonal stops where a straight jump from it finds one."""
    if dx == 0 or dy == 0:
        return _jump_straight(grid, cell, dx, dy, goal)
    steps, up = 0, dy * grid.width
    while grid.free[cell + dx] and grid.free[cell + up] and grid.free[cell + dx + up]:
        cell += dx + up
        steps += 1
        if cell == goal or _jump_straight(grid, cell, dx, 0, goal) or _jump_straight(grid, cell, 0, dy, goal):
            return steps
    return 0


@kernel
def _is_successor(grid: _JumpGrid, cell: int, from_dx: int, from_dy: int, dx: int, dy: int) -> bool:
    """Whether pruning lets a route that entered `cell` in one direction leave it in another."""
    if from_dx == 0 and from_dy == 0:
        return dx != 0 or dy != 0
    if dx * from_dx < 0 or dy * from_dy < 0 or (dx == 0 and dy == 0):
        return False
    side = (0 if from_dx else dx) + (0 if from_dy else dy * grid.width)
    return side == 0 or _has_forced_neighbour(grid, cell, from_dx + from_dy * grid.width, side)


@kernel
def _octile_distance(grid: _JumpGrid, cell: int, goal: int) -> float:
    across, up = abs(cell % grid.width - goal % grid.width), abs(cell // grid.width - goal // grid.width)
    return max(across, up) + (_ROOT_TWO - 1) * min(across, up)


@allocating_kernel
def _a_star(grid: _JumpGrid, start: int, goal: int) -> float:
    """The length of the shortest route, or inf."""
    # scipy.sparse.csgraph has no A* and cannot stop at a goal: on benchmark maps it is over 200 times slower.
    if not (grid.free[start] and grid.free[goal]):
        return math.inf
    shortest = {start: 0.0}
    queue = [(0.0, 0.0, start, 0, 0)]
    while queue:
        _, length, cell, from_dx, from_dy = heapq.heappop(queue)
        if cell == goal:
            return length
        if length > shortest[cell]:
            continue
        for dx in range(-1, 2):
            for dy in range(-1, 2):
                if not _is_successor(grid, cell, from_dx, from_dy, dx, dy):
                    continue
                steps = _jump(grid, cell, dx, dy, goal)
                jump_point = cell + steps * (dx + dy * grid.width)
                new_length = length + steps * (_ROOT_TWO if dx and dy else 1.0)
                if steps and (jump_point not in shortest or new_length < shortest[jump_point]):
                    shortest[jump_point] = new_length
                    estimate = new_length + _octile_distance(grid, jump_point, goal)
                    heapq.heappush(queue, (estimate, new_length, jump_point, dx, dy))
    return math.inf
