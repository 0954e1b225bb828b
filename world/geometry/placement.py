"""Where a run's animats, crates and goal are put."""

import math
from bisect import bisect_left, bisect_right
from dataclasses import dataclass, replace
from functools import lru_cache

import numpy as np
import shapely
from shapely.geometry.base import BaseGeometry

from world.core.arrays import Bools, Floats, Ints
from world.core.errors import UserError
from world.core.rng import stream
from world.geometry.free_space import Lattice, fits, regions
from world.geometry.goals import NO_GOAL, Disc, disc_within, far_goal
from world.geometry.terrain import NOWHERE, Terrain, covers
from world.parameters import Numbers, Parameter, Settings

MAX_BODIES = 500
MAX_COORDINATE = 100_000.0

ANIMATS = Parameter("world.animats", 1, "Animats in the scene", low=1, high=MAX_BODIES, live=False)
CRATES = Parameter("world.crates", 0, "Crates scattered by seed", low=0, high=MAX_BODIES, live=False)
CRATE_SIZE = Parameter("crate.size", 0.6, "A crate's side", "m", 0.2, 2, live=False)
START: Parameter[Numbers] = Parameter(
    "world.start",
    (),
    "The first animat's start, as [x, y] or [x, y, heading in degrees]; [] leaves it to the map or the seed",
    low=-MAX_COORDINATE,
    high=MAX_COORDINATE,
    live=False,
)
GOAL = Parameter(
    "world.goal", False, "End at the map's goal, or at a far spot if the map marks none", live=False
)
PARAMETERS = (ANIMATS, CRATES, CRATE_SIZE, START, GOAL)

_ELBOW_ROOM = 1.1  # a body put down by seed touches nothing


@dataclass(frozen=True, eq=False)
class Placement:
    """A terrain with everything in its starting place."""

    terrain: Terrain
    poses: Floats
    """A row of x, y, heading for each animat."""
    crates: Floats
    goal: BaseGeometry
    goal_disc: Disc = NO_GOAL
    """What brains are told of the goal."""
    variants: tuple[Terrain, ...] = ()
    """If a game changes the terrain in mid-run, all that it may be. Pictures show the first throughout."""


def place(terrain: Terrain, settings: Settings, radius: float, seed: int) -> Placement:
    """Use the starts that the scene or map gives, and draw the rest by seed on the same stretch of floor."""
    poses, crates = _given_starts(terrain, settings, seed), terrain.crates
    half_side = settings[CRATE_SIZE] / 2
    for x, y, _ in poses:
        check_fits(terrain, x, y, radius, "the start" if settings[START] else f"for seed {seed}, the start")
    for x, y in crates:
        check_fits(terrain, x, y, half_side, "the crate")
    _check_apart(np.vstack([poses[:, :2], crates]), np.repeat([radius, half_side], [len(poses), len(crates)]))

    goal = terrain.goal if settings[GOAL] else NOWHERE
    needs_goal = settings[GOAL] and goal.is_empty
    if len(poses) < settings[ANIMATS] or settings[CRATES] or needs_goal:
        random = stream(seed, "placement")
        region = _region(terrain, radius, poses)
        crate_reach = half_side * math.sqrt(2)
        taken = [(x, y, radius) for x, y, _ in poses] + [(x, y, crate_reach) for x, y in crates]
        more = _scatter(terrain, region, taken, settings[ANIMATS] - len(poses), radius, random)
        headings = random.uniform(-math.pi, math.pi, (len(more), 1))
        poses = np.vstack([poses, np.hstack([more, headings])])
        crates = np.vstack([crates, _scatter(terrain, region, taken, settings[CRATES], crate_reach, random)])
        if needs_goal:
            goal = far_goal(terrain, region, poses[0, :2], radius)
    return Placement(terrain, poses, crates, goal, _told_of(goal, terrain, radius, poses))


def without_blocked_starts(terrain: Terrain, settings: Settings, radius: float) -> Terrain:
    """The terrain less the starts that `place` would refuse, so that it draws others by seed."""
    usable = [
        fits(terrain, start[:1], start[1:2], radius)[0]
        and not _overlapping(terrain.crates, settings[CRATE_SIZE] / 2, start[:2], radius).any()
        for start in terrain.starts
    ]
    return terrain if all(usable) else replace(terrain, starts=terrain.starts[usable])


def _told_of(goal: BaseGeometry, terrain: Terrain, radius: float, poses: Floats) -> Disc:
    """Of several goals, brains are told of the nearest that can be reached, if any can."""
    if goal.is_empty:
        return NO_GOAL
    parts = sorted(shapely.get_parts(goal), key=shapely.Point(poses[0, :2]).distance)
    if len(parts) > 1:
        region = _region(terrain, radius, poses)
        parts = [next((part for part in parts if _meets(part.buffer(radius / 2), region)), parts[0])]
    return disc_within(parts[0], terrain, radius)


def _meets(area: BaseGeometry, spots: Floats) -> bool:
    """The spots are in order of y."""
    left, bottom, right, top = area.bounds
    ys = spots[:, 1]
    x, y = spots[bisect_left(ys, bottom) : bisect_right(ys, top)].T  # numpy's search would copy all of ys
    near = (left <= x) & (x <= right)
    return bool(covers(area, x[near], y[near]).any())


def check_fits(terrain: Terrain, x: float, y: float, radius: float, what: str) -> None:
    xs, ys = np.array([x]), np.array([y])
    if fits(terrain, xs, ys, radius)[0]:
        return
    if not terrain.is_open(xs, ys)[0]:
        cause = "is inside a wall or off the map"
    elif not terrain.is_floor(xs, ys)[0]:
        cause = "is over a drop"
    else:
        cause = f"overlaps a wall or ledge; it needs {radius:g} m of room all round"
    raise UserError(f"{what} at ({x:g}, {y:g}) {cause}")


def _given_starts(terrain: Terrain, settings: Settings, seed: int) -> Floats:
    """If there are more starts than animats, successive seeds take successive ones."""
    count, listed = settings[ANIMATS], len(terrain.starts)
    first = seed * count % listed if listed > count else 0
    poses = terrain.starts.take(range(first, first + min(count, listed)), axis=0, mode="wrap")
    if start := settings[START]:
        if len(start) not in (2, 3):
            raise UserError(f"{START.key}: should be [x, y] or [x, y, heading in degrees]")
        heading = math.radians(start[2]) if len(start) == 3 else 0.0
        poses = np.vstack([[start[0], start[1], heading], poses[1:]])
    return poses


def _overlapping(centres: Floats, radii: Floats | float, centre: Floats, radius: float) -> Bools:
    return np.less(np.hypot(*(centres - centre).T), radii + radius - 1e-9)


def _check_apart(centres: Floats, radii: Floats) -> None:
    """A crate counts as the disc inside it. If only its corner is caught, the physics eases it free."""
    for number in range(1, len(centres)):
        earlier = centres[:number]
        for x, y in earlier[_overlapping(earlier, radii[:number], centres[number], radii[number])]:
            raise UserError(
                "the bodies at ({:g}, {:g}) and ({:g}, {:g}) overlap".format(x, y, *centres[number])
            )


@lru_cache(maxsize=4)
def _standing_spots(terrain: Terrain, radius: float) -> tuple[Floats, Ints, Bools]:
    """Lattice points where a body can stand, the number of each one's region, and which are inside."""
    lattice = Lattice.over(terrain, radius / 2)
    numbers = regions(terrain, lattice, radius * _ELBOW_ROOM)
    spots = lattice.points(numbers > 0)
    return spots, numbers[numbers > 0].astype(np.int64), terrain.is_inside(spots[:, 0], spots[:, 1])


@lru_cache(maxsize=4)
def _largest_inner_region(terrain: Terrain, radius: float) -> Floats:
    spots, numbers, inside = _standing_spots(terrain, radius)
    if not inside.any():
        where = " inside the map's walls" if len(spots) else ""
        raise UserError(
            f"a body of radius {radius:g} m fits nowhere{where}; "
            "lower body.radius, or raise a map's world.scale"
        )
    largest: Floats = spots[inside & (numbers == np.bincount(numbers[inside]).argmax())]
    return largest


def _region(terrain: Terrain, radius: float, poses: Floats) -> Floats:
    """Standing spots that the first animat can reach or, if none is placed yet, the largest region.

    They are inside the plan, unless the first animat is not.
    """
    spots, numbers, inside = _standing_spots(terrain, radius)
    if not (len(poses) and len(spots)):
        return _largest_inner_region(terrain, radius)
    nearest = np.square(spots - poses[0, :2]).sum(axis=1).argmin()
    reachable: Floats = spots[(numbers == numbers[nearest]) & (inside | ~inside[nearest])]
    return reachable


def _scatter(
    terrain: Terrain,
    region: Floats,
    taken: list[tuple[float, float, float]],
    count: int,
    radius: float,
    random: np.random.Generator,
) -> Floats:
    """`count` spots for discs that touch nothing, outside zones. They are added to `taken`."""
    spots = region[random.integers(len(region), size=64 * count)]
    x, y = spots.T
    in_zone = covers(terrain.blurry, x, y) | covers(terrain.goal, x, y)
    spots = spots[fits(terrain, x, y, radius * _ELBOW_ROOM) & ~in_zone]
    wanted = len(taken) + count
    for number in range(wanted):
        if number == len(taken):
            if not len(spots):
                cause = f"the floor outside zones has no room for body {number + 1} of {wanted}"
                raise UserError(f"{cause}; use fewer bodies, or a larger world")
            taken.append((spots[0, 0], spots[0, 1], radius))
        taken_x, taken_y, taken_radius = taken[number]
        spots = spots[np.hypot(*(spots - (taken_x, taken_y)).T) > (radius + taken_radius) * _ELBOW_ROOM]
    return np.array(taken[wanted - count :]).reshape(-1, 3)[:, :2]
