"""How much of the world animats have sensed, and how well they have mapped it."""

import math
from functools import lru_cache

import numpy as np

from animats.population import Population
from world.arrays import Bools, Bytes, Floats
from world.kernels import inlined, kernel
from world.overlays import Mark, Overlay
from world.percepts import Touch
from world.physics.bodies import COS, SIN, Bodies, X, Y
from world.physics.touches import SECTORS
from world.survey import Lattice, regions
from world.terrain import Terrain

_STEPS_A_RADIUS = 4


class _Tally:
    """A fine lattice for each run, on which a measure marks what the animats' whiskers really did."""

    def __init__(self, bodies: Bodies, animats: Population) -> None:
        self.bodies, self.animats = bodies, animats
        self._runs: list[int] = bodies.run[: bodies.animats].tolist()
        self.lattices = {
            run: Lattice.over(self.terrain_of(row), bodies.size[row] / _STEPS_A_RADIUS)
            for row, run in enumerate(self._runs)
        }
        self.marked = {run: np.zeros(lattice.shape, bool) for run, lattice in self.lattices.items()}

    def terrain_of(self, row: int) -> Terrain:
        return self.bodies.terrains[int(self.bodies.terrain[row])]

    def mark(self, tips_only: bool) -> None:
        bodies, whiskers = self.bodies, self.animats.whiskers
        for row in bodies.active[: bodies.animats].nonzero()[0].tolist():
            run = self._runs[row]
            lattice = self.lattices[run]
            place = self.marked[run], lattice.left, lattice.bottom, lattice.step
            fan = whiskers.fans.rays, whiskers.reaches, whiskers.fans.touched
            if tips_only and not bodies.accompanied[row]:  # whatever a lone body touches is a wall
                _mark_touches(
                    *place,
                    bodies.state[row, X],
                    bodies.state[row, Y],
                    bodies.size[row],
                    bodies.touches[row, 0],
                )
            _mark(*place, row, bodies.state, bodies.facing, bodies.size, *fan, tips_only)


@inlined
def _set(marked: Bools, column: float, row: float) -> None:
    if 0 <= row < marked.shape[0] and 0 <= column < marked.shape[1]:
        marked[int(row), int(column)] = True


@kernel
def _mark(
    marked: Bools,
    left: float,
    bottom: float,
    step: float,
    row: int,
    state: Floats,
    facing: Floats,
    size: Floats,
    rays: Floats,
    reaches: Floats,
    touched: Bytes,
    tips_only: bool,
) -> None:
    """Mark what the body covers and its whiskers pass over, or else the walls and ledges that they feel."""
    x, y, radius = (state[row, X] - left) / step, (state[row, Y] - bottom) / step, size[row] / step
    for ray in range(reaches.shape[1]):
        cos, sin, length = rays[row, ray, COS], rays[row, ray, SIN], reaches[row, ray] / step
        dx = length * (facing[row, COS] * cos - facing[row, SIN] * sin)
        dy = length * (facing[row, SIN] * cos + facing[row, COS] * sin)
        if not tips_only:
            steps = math.ceil(max(abs(dx), abs(dy)))
            for along in range(1, steps + 1):
                _set(marked, x + dx * (along / steps), y + dy * (along / steps))
        elif touched[row, ray] == Touch.WALL or touched[row, ray] == Touch.LEDGE:
            _set(marked, x + dx, y + dy)
    if not tips_only:
        for at_y in range(math.floor(y - radius), math.ceil(y + radius)):
            for at_x in range(math.floor(x - radius), math.ceil(x + radius)):
                if (at_x + 0.5 - x) ** 2 + (at_y + 0.5 - y) ** 2 <= radius**2:
                    _set(marked, at_x, at_y)


@kernel
def _mark_touches(
    marked: Bools, left: float, bottom: float, step: float, x: float, y: float, radius: float, sectors: int
) -> None:
    for sector in range(SECTORS if sectors else 0):
        if sectors >> sector & 1:
            angle = sector / SECTORS * math.tau
            _set(
                marked,
                (x + radius * math.cos(angle) - left) / step,
                (y + radius * math.sin(angle) - bottom) / step,
            )


class Coverage:
    """The share of the floor within the body's reach that it has touched or swept with a whisker."""

    def __init__(self, bodies: Bodies, animats: Population) -> None:
        self._tally = _Tally(bodies, animats)
        self._starts = bodies.state[:, [X, Y]]
        self._floors: dict[int, Bools] = {}

    def update(self) -> None:
        self._tally.mark(tips_only=False)

    def value(self, animats: slice, ticks: int) -> float:
        tally, first = self._tally, animats.start
        run = tally.bodies.run[first]
        if run not in self._floors:
            terrain, lattice, radius = tally.terrain_of(first), tally.lattices[run], tally.bodies.size[first]
            numbers = regions(terrain, lattice, radius)
            spots, labels = lattice.points(numbers > 0), numbers[numbers > 0]
            homes = {
                labels[np.square(spots - start).sum(axis=1).argmin()]
                for start in self._starts[animats]
                if len(spots)
            }
            self._floors[run] = _reachable_floor(terrain, lattice, radius, frozenset(homes))
        floor = self._floors[run]
        return int(np.count_nonzero(tally.marked[run] & floor)) / max(int(np.count_nonzero(floor)), 1)


@lru_cache(maxsize=4)
def _reachable_floor(terrain: Terrain, lattice: Lattice, radius: float, homes: frozenset[int]) -> Bools:
    from scipy import ndimage  # slow to import

    standing = np.isin(regions(terrain, lattice, radius), list(homes))
    covered: Bools = np.asarray(ndimage.distance_transform_edt(~standing)) * lattice.step <= radius * (
        1 + 1e-9
    )
    return covered & lattice.fitting(terrain, 0)


class MapAccuracy:
    """The least of three shares, each with one cell of tolerance. None for a brain that keeps no map.

    They are: cells believed free that are free, cells believed to be walls that are, and walls that were
    felt that are believed. With several animats, it is for the map of the first.
    It takes long, so it is worked out only when the run has ended.
    """

    def __init__(self, bodies: Bodies, animats: Population) -> None:
        self._tally = _Tally(bodies, animats)
        self._values: dict[int, float | None] = {}

    def update(self) -> None:
        self._tally.mark(tips_only=True)

    def value(self, animats: slice, ticks: int) -> float | None:
        first = animats.start
        if not self._tally.bodies.active[first] and first not in self._values:
            overlay = self._tally.animats.brain.overlay(first)
            self._values[first] = self._judge(overlay, first) if overlay else None
        return self._values.get(first)

    def _judge(self, believed: Overlay, row: int) -> float:
        tally, bodies = self._tally, self._tally.bodies
        run = bodies.run[row]
        others = (bodies.run == run) & ~bodies.fallen & (np.arange(len(bodies.run)) != row)
        company = np.column_stack([bodies.state[:, [X, Y]], bodies.size * math.sqrt(2)])[others]
        return map_accuracy(
            believed, tally.terrain_of(row), tally.lattices[run].points(tally.marked[run]), company
        )


def map_accuracy(believed: Overlay, terrain: Terrain, felt: Floats, company: Floats) -> float:
    """`felt` holds the points at which walls were felt. `company` holds x, y and reach of other bodies."""
    from scipy import ndimage  # slow to import

    def nearby(cells: Bools) -> Bools:
        return ndimage.maximum_filter(cells, 3)

    height, width = believed.marks.shape
    lattice = Lattice(*believed.origin, believed.resolution, (height, width))
    floor, clear_of_walls = (lattice.fitting(terrain, radius) for radius in (0, believed.resolution / 2))
    walls = believed.marks == Mark.WALL.value
    points = lattice.points(walls)
    on_body = (np.hypot(points[:, :1] - company[:, 0], points[:, 1:2] - company[:, 1]) < company[:, 2]).any(
        axis=1
    )
    cells = np.unique(np.floor((felt - believed.origin) / believed.resolution).astype(int), axis=0)
    columns, rows = cells.clip(0, (width - 1, height - 1)).T
    checks = (
        nearby(floor)[believed.marks == Mark.FREE.value],
        nearby(~clear_of_walls)[walls] | on_body,
        nearby(walls)[rows, columns],
    )
    return min(float(check.mean()) if len(check) else 1.0 for check in checks)
