"""Casting a fan of rays from each animat at walls, ledges and the other bodies of its run."""

import math
from typing import NamedTuple

import numpy as np

from world.core.arrays import Bools, Bytes, Floats, Ints
from world.core.kernels import inlined, kernel
from world.core.percepts import Touch
from world.geometry.edges import EdgeIndex, cast_ray
from world.geometry.zones import Zones, in_zone
from world.physics.bodies import COS, SIN, Bodies, X, Y

LENGTH = 2
"""The index of a ray's length in `Fans.rays`, after COS and SIN."""


class Fans(NamedTuple):
    """The rays of each animat and what they hit, with one row per animat and one column per ray."""

    rays: Floats
    """The cosine and sine of the ray's angle from the heading, and its length."""
    ranges: Floats
    """The distance to the first hit, or the ray's length if there is none."""
    touched: Bytes
    """The `Touch` of what each ray hit."""

    @classmethod
    def of(cls, angles: Floats, lengths: Floats) -> "Fans":
        rays = np.stack([np.cos(angles), np.sin(angles), lengths], axis=2)
        return cls(rays, lengths.copy(), np.zeros(angles.shape, np.uint8))


class RayCaster:
    """A range finder for a batch of bodies. `cast` fills in the `ranges` and `touched` of their fans."""

    def __init__(self, bodies: Bodies) -> None:
        self._bodies = bodies
        self._any_multi_body = bool(bodies.multi_body.any())
        self._has_blur = len(bodies.blurry.edges) > 0

    def cast(self, fans: Fans) -> None:
        bodies = self._bodies
        _cast_at_edges(*fans, bodies.state, bodies.facing, bodies.active, bodies.terrain, bodies.edges)
        if self._any_multi_body:
            membership = bodies.run, bodies.members, bodies.member_offsets
            _cast_at_bodies(*fans, bodies.state, bodies.facing, bodies.active, bodies.size, *membership)
        if self._has_blur:
            _mask_blurry(*fans, bodies.state, bodies.facing, bodies.terrain, bodies.blurry)


@inlined
def direction(rays: Floats, facing: Floats, row: int, ray: int) -> tuple[float, float]:
    """The unit vector of a ray, in world coordinates."""
    cos, sin = rays[row, ray, COS], rays[row, ray, SIN]
    return facing[row, COS] * cos - facing[row, SIN] * sin, facing[row, SIN] * cos + facing[row, COS] * sin


@kernel
def _cast_at_edges(
    rays: Floats,
    ranges: Floats,
    touched: Bytes,
    state: Floats,
    facing: Floats,
    active: Bools,
    terrain: Ints,
    index: EdgeIndex,
) -> None:
    for row in range(len(ranges)):
        if active[row]:
            x, y = state[row, X], state[row, Y]
            for ray in range(ranges.shape[1]):
                dx, dy = direction(rays, facing, row, ray)
                distance, touch = cast_ray(index, terrain[row], x, y, dx, dy, rays[row, ray, LENGTH])
                ranges[row, ray], touched[row, ray] = distance, touch


@kernel
def _cast_at_bodies(
    rays: Floats,
    ranges: Floats,
    touched: Bytes,
    state: Floats,
    facing: Floats,
    active: Bools,
    size: Floats,
    run: Ints,
    members: Ints,
    member_offsets: Ints,
) -> None:
    animats, width = ranges.shape
    for row in range(animats):
        longest = 0.0
        for ray in range(width):
            longest = max(longest, ranges[row, ray])
        for member in range(member_offsets[run[row]], member_offsets[run[row] + 1]):
            other = members[member]
            x, y = state[other, X] - state[row, X], state[other, Y] - state[row, Y]
            if other == row or not active[other] or x * x + y * y > (longest + 1.5 * size[other]) ** 2:
                continue
            for ray in range(width):
                dx, dy = direction(rays, facing, row, ray)
                if other < animats:
                    distance, touch = _to_disc(x, y, dx, dy, size[other]), Touch.ANIMAT
                else:
                    cos, sin = facing[other, COS], facing[other, SIN]
                    distance, touch = _to_square(x, y, dx, dy, size[other], cos, sin), Touch.CRATE
                if 0 <= distance < ranges[row, ray]:
                    ranges[row, ray], touched[row, ray] = distance, touch.value


@inlined
def _to_disc(x: float, y: float, dx: float, dy: float, radius: float) -> float:
    """The distance along the unit vector (dx, dy) to a disc centred at (x, y). It is negative for a miss."""
    half_chord_squared = radius * radius - (x * dy - y * dx) ** 2
    return x * dx + y * dy - math.sqrt(half_chord_squared) if half_chord_squared >= 0 else -1.0


@inlined
def _to_square(x: float, y: float, dx: float, dy: float, half_side: float, cos: float, sin: float) -> float:
    """The distance to a rotated square, by the slab method. It is negative for a miss."""
    enter, leave = -math.inf, math.inf
    for axis_x, axis_y in ((cos, sin), (-sin, cos)):
        offset, slope = x * axis_x + y * axis_y, dx * axis_x + dy * axis_y
        near, far = (offset - half_side) / slope, (offset + half_side) / slope
        enter, leave = max(enter, min(near, far)), min(leave, max(near, far))
    return enter if enter <= leave else -1.0


@kernel
def _mask_blurry(
    rays: Floats, ranges: Floats, touched: Bytes, state: Floats, facing: Floats, terrain: Ints, zones: Zones
) -> None:
    """Mark a hit on a wall or ledge as nothing if the hit, or the animat, lies in a blurry zone."""
    for row in range(len(ranges)):
        x, y = state[row, X], state[row, Y]
        blind = in_zone(zones, terrain[row], x, y)
        for ray in range(ranges.shape[1]):
            if touched[row, ray] == Touch.WALL or touched[row, ray] == Touch.LEDGE:
                dx, dy = direction(rays, facing, row, ray)
                short = ranges[row, ray] - 1e-6  # a zone may end exactly at the wall
                if blind or in_zone(zones, terrain[row], x + dx * short, y + dy * short):
                    touched[row, ray] = Touch.NOTHING.value
