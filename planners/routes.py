"""Shortest routes on a grid, where a diagonal step costs √2 and never cuts a corner.

This is A* with jump points (Harabor and Grastien): of all equally short routes it tries only the one that
takes its diagonal steps first, so it stops only where a wall ends. Straight jumps are looked up in a table.
Cells are numbered along the rows of the grid, which is given a blocked rim.
"""

import heapq
import math
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from world.arrays import Bools, Floats, Ints
from world.kernels import allocating_kernel, kernel

_LONGEST_JUMP = 2**16 - 1  # stopping early does no harm, and keeps the table small
_ROOT_TWO = math.sqrt(2)


class _Board(NamedTuple):
    free: Bools
    width: int
    jumps: NDArray[np.uint16]
    """[way, cell]: the steps straight on to a blocked cell, or to one where a wall at the side has ended."""


def route_lengths(free: Bools, starts: Ints, goals: Ints) -> Floats:
    """The shortest length between each pair of cells, given as rows of row, column; inf if there is none."""
    ends = np.stack([starts, goals]).reshape(2, -1, 2)
    if ((ends < 0) | (ends >= free.shape)).any():
        raise ValueError("a start or goal lies off the grid")
    rimmed = np.ascontiguousarray(np.pad(free, 1))
    board = _Board(rimmed.ravel(), rimmed.shape[1], np.zeros((4, rimmed.size), np.uint16))
    for dx, dy in ((1, 0), (-1, 0), (0, 1), (0, -1)):
        _tabulate_jumps(board, dx, dy)
    cells = (ends[..., 0] + 1) * board.width + ends[..., 1] + 1
    return np.array([_search(board, start, goal) for start, goal in cells.T.tolist()], float)


@kernel
def _way(dx: int, dy: int) -> int:
    return 2 * abs(dy) + int(dx + dy > 0)


@kernel
def _opens(board: _Board, cell: int, step: int, side: int) -> bool:
    """Whether a wall on one side ends on stepping into `cell`."""
    return bool(board.free[cell + side] and not board.free[cell + side - step])


@kernel
def _tabulate_jumps(board: _Board, dx: int, dy: int) -> None:
    step, side, jumps = dx + dy * board.width, dy + dx * board.width, board.jumps[_way(dx, dy)]
    for count in range(len(jumps)):
        cell = count if step < 0 else len(jumps) - 1 - count  # so that the cell ahead is done already
        if board.free[cell]:
            ahead = cell + step
            stops = (
                not board.free[ahead] or _opens(board, ahead, step, side) or _opens(board, ahead, step, -side)
            )
            jumps[cell] = 1 if stops else min(jumps[ahead] + 1, _LONGEST_JUMP)


@kernel
def _jump_straight(board: _Board, cell: int, dx: int, dy: int, goal: int) -> int:
    """The steps to the next cell worth stopping at, or 0 if there is none."""
    step, steps = dx + dy * board.width, np.int64(board.jumps[_way(dx, dy), cell])
    if 0 < (goal - cell) * (dx + dy) <= steps * abs(step) and (goal - cell) % step == 0:
        return (goal - cell) // step
    return int(steps) if board.free[cell + steps * step] else 0


@kernel
def _jump(board: _Board, cell: int, dx: int, dy: int, goal: int) -> int:
    """As `_jump_straight`. A diagonal stops where either of its straight parts leads somewhere."""
    if dx == 0 or dy == 0:
        return _jump_straight(board, cell, dx, dy, goal)
    steps, up = 0, dy * board.width
    while board.free[cell + dx] and board.free[cell + up] and board.free[cell + dx + up]:
        cell += dx + up
        steps += 1
        if (
            cell == goal
            or _jump_straight(board, cell, dx, 0, goal)
            or _jump_straight(board, cell, 0, dy, goal)
        ):
            return steps
    return 0


@kernel
def _may_follow(board: _Board, cell: int, came_x: int, came_y: int, dx: int, dy: int) -> bool:
    """Whether a route that came into `cell` one way has reason to leave it by another."""
    if came_x == 0 and came_y == 0:
        return dx != 0 or dy != 0
    if dx * came_x < 0 or dy * came_y < 0 or (dx == 0 and dy == 0):
        return False
    side = (0 if came_x else dx) + (0 if came_y else dy * board.width)
    return side == 0 or _opens(board, cell, came_x + came_y * board.width, side)


@kernel
def _open_ground_length(board: _Board, cell: int, goal: int) -> float:
    across, up = abs(cell % board.width - goal % board.width), abs(cell // board.width - goal // board.width)
    return max(across, up) + (_ROOT_TWO - 1) * min(across, up)


@allocating_kernel
def _search(board: _Board, start: int, goal: int) -> float:
    if not (board.free[start] and board.free[goal]):
        return math.inf
    shortest = {start: 0.0}
    queue = [(0.0, 0.0, start, 0, 0)]
    while queue:
        _, length, cell, came_x, came_y = heapq.heappop(queue)
        if cell == goal:
            return length
        if length > shortest[cell]:
            continue
        for dx in range(-1, 2):
            for dy in range(-1, 2):
                if not _may_follow(board, cell, came_x, came_y, dx, dy):
                    continue
                steps = _jump(board, cell, dx, dy, goal)
                stop = cell + steps * (dx + dy * board.width)
                further = length + steps * (_ROOT_TWO if dx and dy else 1.0)
                if steps and (stop not in shortest or further < shortest[stop]):
                    shortest[stop] = further
                    estimate = further + _open_ground_length(board, stop, goal)
                    heapq.heappush(queue, (estimate, further, stop, dx, dy))
    return math.inf
