"""Cheapest-first search over an occupancy grid, whose arrays are flattened here."""

import math

import numpy as np
from numpy.typing import NDArray

from planners.mapping.occupancy import Squares
from world.core.arrays import Bytes, Ints
from world.core.kernels import inlined, kernel
from world.overlays import Mark

Costs = NDArray[np.int32]

UNREACHED = 2**31 - 1
STRAIGHT, DIAGONAL = 5, 7
"""A step costs one of these, times the toll of the cell that it enters."""
OPEN_TOLL = 2
TRODDEN, SHUNNED = 1, 2
"""Notes on cells: the body has stood here, so it fits; or it got stuck on its way here."""

_SQUEEZE_TOLL = 40
_CELL_BITS = 28


@inlined
def toll_of(tolls: Bytes, clearance: int, note: int) -> int:
    """What it costs to enter a cell, or 0 if the body cannot."""
    if note == SHUNNED:
        return 0
    return int(np.int64(tolls[clearance])) or (_SQUEEZE_TOLL if note == TRODDEN else 0)


# A heap in a preallocated array: with numba's heapq, `search` takes twice as long.
@inlined
def _push(heap: Ints, size: int, key: int) -> None:
    while size and heap[(size - 1) >> 1] > key:
        heap[size] = heap[(size - 1) >> 1]
        size = (size - 1) >> 1
    heap[size] = key


@inlined
def _pop(heap: Ints, size: int) -> int:
    """`size` is the heap's size afterwards."""
    least, last, at = heap[0], heap[size], 0
    while 2 * at + 1 < size:
        child = 2 * at + 1
        child += heap[child + 1] < heap[child]
        if heap[child] >= last:
            break
        heap[at], at = heap[child], child
    heap[at] = last
    return int(least)


@kernel
def search(
    marks: Bytes,
    clearance: Squares,
    notes: Bytes,
    width: int,
    tolls: Bytes,
    sources: Ints,
    goal: tuple[float, float, float],
    horizon: int,
    learned: Costs,
    costs: Costs,
    parents: Costs,
    heap: Ints,
    reached: Costs,
    found: Costs,
) -> tuple[int, int]:
    """Spread from `sources`, a chain of free steps. Returns the lengths of `reached` and `found`.

    Given a goal (column, row and a positive radius), this is A* through free and unknown cells alike, with
    `learned` as a second estimate of the cost still to go, and it finds one cell. Otherwise it finds the
    unknown cells that cost up to `horizon` more than the nearest. The caller resets `costs` where `reached`.
    """
    goal_x, goal_y, goal_radius = goal
    size = count = finds = 0
    limit = UNREACHED
    for link, cell in enumerate(sources):
        costs[cell], parents[cell], reached[count] = 0, sources[link - 1] if link else -1, cell
        _push(heap, size, cell)
        size, count = size + 1, count + 1
    while size:
        size -= 1
        key = _pop(heap, size)
        cell = key & ((1 << _CELL_BITS) - 1)
        cost = costs[cell]
        if cost < 0:
            continue
        if cost > limit:
            break
        costs[cell] = ~cost  # settled
        row, column = divmod(cell, width)
        if goal_radius > 0:
            if (column + 0.5 - goal_x) ** 2 + (row + 0.5 - goal_y) ** 2 <= goal_radius**2:
                found[0] = cell
                return count, 1
        elif marks[cell] == Mark.UNKNOWN:
            limit = min(limit, cost + horizon)
            found[finds] = cell
            finds += 1
            continue
        for rows in range(-1, 2):
            for columns in range(-1, 2):
                near = cell + rows * width + columns
                if costs[near] <= cost:
                    continue
                toll = toll_of(tolls, clearance[near], notes[near])
                if (
                    not toll
                    and not tolls[clearance[cell]]
                    and clearance[near] > clearance[cell]
                    and notes[near] != SHUNNED
                ):
                    toll = _SQUEEZE_TOLL  # from too near a wall, any way outward will do
                through = cost + toll * (DIAGONAL if rows and columns else STRAIGHT)
                if toll and through < costs[near] and size < len(heap):
                    if costs[near] == UNREACHED:
                        reached[count] = near
                        count += 1
                    costs[near], parents[near] = through, cell
                    if goal_radius > 0:
                        beeline = math.sqrt(
                            (column + columns + 0.5 - goal_x) ** 2 + (row + rows + 0.5 - goal_y) ** 2
                        )
                        through += max(learned[near], int((beeline - goal_radius) * STRAIGHT * OPEN_TOLL), 0)
                    _push(heap, size, through << _CELL_BITS | near)
                    size += 1
    return count, finds


@kernel
def finish(costs: Costs, reached: Costs, learned: Costs, to_goal: int) -> None:
    """Make `costs` ready for the next search.

    If the goal was found at the cost `to_goal`, each settled cell is at least the rest of that away from it.
    Remembering so keeps later searches out of known dead ends (Koenig and Likhachev's Adaptive A*).
    """
    for cell in reached:
        if to_goal and costs[cell] < 0:
            learned[cell] = to_goal - ~costs[cell]
        costs[cell] = UNREACHED


@kernel
def trace(parents: Costs, cell: int, route: Costs) -> int:
    """Write the way back from `cell` into `route`, and return its length."""
    length = 0
    while cell >= 0:
        route[length], cell = cell, parents[cell]
        length += 1
    return length


@kernel
def measure_pockets(
    marks: Bytes,
    clearance: Squares,
    width: int,
    tolls: Bytes,
    found: Costs,
    largest: int,
    labels: Costs,
    queue: Costs,
    areas: Ints,
) -> None:
    """For each found cell, count the unknown cells that a body could reach from it, up to `largest`.

    `labels` is all zeros before and after.
    """
    filled = 0
    for number, first in enumerate(found):
        if labels[first]:
            areas[number] = areas[labels[first] - 1]
            continue
        begin = head = filled
        labels[first], queue[filled], filled, is_large = number + 1, first, filled + 1, False
        while head < filled and not is_large:
            for step in (1, -1, width, -width):
                near = queue[head] + step
                if marks[near] == Mark.UNKNOWN and tolls[clearance[near]] and labels[near] != number + 1:
                    if labels[near] or filled - begin >= largest:  # only a large area was left half filled
                        is_large = True
                    else:
                        labels[near], queue[filled], filled = number + 1, near, filled + 1
            head += 1
        areas[number] = largest if is_large else filled - begin
    for cell in queue[:filled]:
        labels[cell] = 0
