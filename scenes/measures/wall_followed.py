"""How much different wall animats pass. Unlike `following`, it gains nothing from creeping or circling."""

import math
from typing import Self

import numpy as np

from animats.population import Population
from scenes.measures.base import Measure
from scenes.measures.following import SLOWEST, WIDEST_GAP
from scenes.measures.info import HIGHER, MeasureInfo
from world.core.arrays import Bytes, Floats, Ints
from world.core.kernels import inlined, kernel
from world.geometry.edges import EdgeIndex, cast_ray
from world.physics.bodies import COS, SIN, VX, VY, Bodies, X, Y

_SQUARE = 0.25
_LEFT, _BOTTOM, _COLUMNS, _ROWS, _FIRST_BIT = range(5)
_NEW_SQUARE, _ENTRY_X, _ENTRY_Y, _FARTHEST, _LAST_X, _LAST_Y = range(6)


class WallFollowed(Measure):
    """Metres of wall or ledge that were alongside while following, each stretch counted once.

    The world is cut into squares, and a run keeps one bit for each. The first pass through a square counts
    for as far as the point alongside gets from where it came in, so a wall's angle does not matter.
    """

    info = MeasureInfo(HIGHER, "Metres of wall followed, counting no stretch twice", 0)

    def __init__(self, bodies: Bodies, animats: Population) -> None:
        self._bodies = bodies
        first_rows = bodies.members[bodies.member_offsets[:-1]]
        bounds = np.array([bodies.terrain_of(row).bounds for row in first_rows])
        corners = np.floor(bounds[:, :2] / _SQUARE)
        shapes = np.floor(bounds[:, 2:] / _SQUARE) - corners + 1
        ends = np.cumsum(shapes.prod(axis=1))
        sheets = np.column_stack([corners, shapes, ends - shapes.prod(axis=1)]).astype(np.int64)
        self._sheets = sheets[bodies.run[: bodies.animats]]
        self._bits = np.zeros(int(ends[-1]) // 8 + 1, np.uint8)
        self._metres = np.zeros(bodies.animats)
        self._passes = np.full((bodies.animats, 2, 6), np.nan)
        """For each animat and hand: the new square that it is passing, and the last point alongside."""

    def update(self) -> None:
        bodies = self._bodies
        body = bodies.previous_state, bodies.state, bodies.facing, bodies.size
        _mark(bodies.edges, bodies.terrain, *body, self._sheets, self._bits, self._passes, self._metres)

    def value(self, animats: slice, ticks: int) -> float:
        return math.fsum(self._metres[animats])

    def by_animat(self) -> Floats:
        return self._metres.copy()

    def reset_rows(self, runs: list[int], rows: Ints, fresh: Self) -> None:
        """A new world may be larger than the old, so its sheet goes at the end. Old ones go in bulk."""
        sheets, rows = self._sheets, rows[: len(fresh._metres)]
        sheets[rows], self._metres[rows], self._passes[rows] = fresh._sheets, 0, np.nan
        sheets[rows, _FIRST_BIT] += 8 * len(self._bits)
        self._bits = np.concatenate([self._bits, fresh._bits])
        sizes = sheets[:, _COLUMNS] * sheets[:, _ROWS]
        if 8 * len(self._bits) > 2 * sizes.sum():
            firsts, owners, shared = np.unique(sheets[:, _FIRST_BIT], return_index=True, return_inverse=True)
            bits, sizes = np.unpackbits(self._bits, bitorder="little"), sizes[owners]
            kept = [bits[first : first + size] for first, size in zip(firsts, sizes, strict=True)]
            self._bits = np.packbits(np.concatenate(kept), bitorder="little")
            sheets[:, _FIRST_BIT] = (sizes.cumsum() - sizes)[shared]


@kernel
def _mark(
    index: EdgeIndex,
    terrain: Ints,
    before: Floats,
    state: Floats,
    facing: Floats,
    size: Floats,
    sheets: Ints,
    bits: Bytes,
    passes: Floats,
    metres: Floats,
) -> None:
    for row in range(len(metres)):
        x, y, cos, sin = state[row, X], state[row, Y], facing[row, COS], facing[row, SIN]
        if state[row, VX] * cos + state[row, VY] * sin < SLOWEST:
            continue
        reach = size[row] + WIDEST_GAP
        left, _ = cast_ray(index, terrain[row], x, y, -sin, cos, reach)
        right, _ = cast_ray(index, terrain[row], x, y, sin, -cos, left)
        if right == reach:
            continue
        # Just short of the wall, which may lie on the very border of two squares.
        to_wall = 0.999 * (-right if right < left else left)
        wall_x, wall_y, own = x - sin * to_wall, y + cos * to_wall, passes[row, int(right < left)]
        column, line = (
            int(wall_x // _SQUARE) - sheets[row, _LEFT],
            int(wall_y // _SQUARE) - sheets[row, _BOTTOM],
        )
        if not (0 <= column < sheets[row, _COLUMNS] and 0 <= line < sheets[row, _ROWS]):
            continue
        square = line * sheets[row, _COLUMNS] + column
        bit = sheets[row, _FIRST_BIT] + square
        # The point alongside jumps where one wall gives way to another, and that is no wall followed.
        slide = _length(wall_x - own[_LAST_X], wall_y - own[_LAST_Y])
        is_unbroken = slide <= 2 * _length(x - before[row, X], y - before[row, Y])
        if is_unbroken and not bits[bit >> 3] >> (bit & 7) & 1:
            bits[bit >> 3] |= 1 << (bit & 7)
            own[_ENTRY_X], own[_ENTRY_Y] = own[_LAST_X], own[_LAST_Y]
            own[_NEW_SQUARE], own[_FARTHEST] = square, 0.0
        if own[_NEW_SQUARE] == square:
            gain = max(_length(wall_x - own[_ENTRY_X], wall_y - own[_ENTRY_Y]) - own[_FARTHEST], 0.0)
            own[_FARTHEST] += gain
            metres[row] += min(gain, slide) if is_unbroken else 0.0
        own[_LAST_X], own[_LAST_Y] = wall_x, wall_y


@inlined
def _length(x: float, y: float) -> float:
    return math.sqrt(x * x + y * y)
