"""Stepping all the bodies of many independent runs.

Bodies that will touch nothing during a tick fly through one shared Space that holds no shapes, which is
cheap. One that has company, or is about to meet a wall, takes the tick in a Space with shapes and walls.
"""

import math
from collections.abc import Sequence

import pymunk

from world.arrays import Bools, Floats, Ints
from world.edges import EdgeIndex, cast_ray
from world.kernels import allocating_kernel, inlined, kernel
from world.percepts import TICK, Touch
from world.physics.bodies import COS, FORCE_X, FORCE_Y, HEADING, SIN, SPIN, TORQUE, VX, VY, Bodies, X, Y
from world.physics.contacts import Contacts
from world.physics.space import MIN_STEPS, ArraySpace
from world.terrain import Terrain

_FLOOR_GRIP = 1.0  # m/s²: how hard the floor brakes a sliding crate


class Physics:
    def __init__(self, bodies: Bodies) -> None:
        self._bodies = bodies
        count = len(bodies.run)
        self._flight = ArraySpace(count)
        self._flyers = list(map(pymunk.Body, bodies.mass, bodies.moment))
        self._flight.space.add(*self._flyers)
        self._flight.state[:count] = bodies.state
        self._flight.load()
        bodies.state, bodies.push = self._flight.state[:count], self._flight.push[:count]
        self._contacts = Contacts(bodies)

    def advance(self) -> bool:
        """Move every body one tick under its `push`. Returns whether something fell."""
        bodies, flight = self._bodies, self._flight
        if len(bodies.state) > bodies.animats:
            _brake_crates(bodies.animats, bodies.state, bodies.size, bodies.mass, bodies.moment, bodies.push)
        bodies.before[:] = bodies.state
        for row in self._contacts.prepare():
            self._resume_flight(row)
        for _ in range(MIN_STEPS):
            flight.step(MIN_STEPS)
        flight.store()
        if self._contacts.advance():
            _undo_crossings(
                bodies.edges, bodies.terrain, self._contacts.touching, bodies.before, bodies.state
            )
        _face_headings(bodies.state, bodies.facing)
        if bodies.has_ledges and (
            falling := _find_falling(bodies.edges, bodies.terrain, bodies.active, bodies.before, bodies.state)
        ):
            bodies.fallen[falling], bodies.active[falling] = True, False
            return True
        return False

    def put(self, row: int, x: float, y: float) -> None:
        """Set a body down somewhere else, at rest."""
        self._bodies.state[row, [X, Y, VX, VY, SPIN]] = x, y, 0, 0, 0
        self._resume_flight(row)

    def carry(self, row: int, terrain: Terrain, x: float, y: float, heading: float) -> None:
        """Set a body down in the open, in one of its placement's variants."""
        bodies = self._bodies
        bodies.terrain[row], bodies.state[row, HEADING] = bodies.terrains.index(terrain), heading
        bodies.push[row] = 0
        self.put(row, x, y)

    def adopt(self, runs: Sequence[int], fresh: Bodies) -> Ints:
        """See `Bodies.adopt`. The new runs then go as they would have gone alone."""
        bodies, former = self._bodies, self._bodies.terrains.copy()
        rows = bodies.adopt(runs, fresh)
        used = set(bodies.terrain[rows].tolist())
        self._contacts.forget(
            rows.tolist(), {each for each in used if bodies.terrains[each] is not former[each]}
        )
        for row in rows.tolist():
            self._resume_flight(row)
        return rows

    def _resume_flight(self, row: int) -> None:
        body, (heading, x, y, vx, vy, spin) = self._flyers[row], self._bodies.state[row].tolist()
        body.angle, body.position, body.velocity, body.angular_velocity = heading, (x, y), (vx, vy), spin


@kernel
def _brake_crates(
    first: int, state: Floats, size: Floats, mass: Floats, moment: Floats, push: Floats
) -> None:
    """Floor friction: the force that would stop a crate within the tick, up to the floor's grip."""
    for row in range(first, len(state)):
        speed = math.sqrt(state[row, VX] ** 2 + state[row, VY] ** 2)
        drag = mass[row] / max(TICK, speed / _FLOOR_GRIP)
        push[row, FORCE_X], push[row, FORCE_Y] = -drag * state[row, VX], -drag * state[row, VY]
        rim_speed = abs(state[row, SPIN]) * size[row]
        push[row, TORQUE] = -state[row, SPIN] * moment[row] / max(TICK, rim_speed / _FLOOR_GRIP)


@kernel
def _face_headings(state: Floats, facing: Floats) -> None:
    for row in range(len(state)):
        facing[row, COS], facing[row, SIN] = math.cos(state[row, HEADING]), math.sin(state[row, HEADING])


@inlined
def _first_crossed(index: EdgeIndex, terrain: Ints, before: Floats, after: Floats, row: int) -> int:
    """The Touch of the first edge that a body's centre has crossed during the tick."""
    x, y = before[row, X], before[row, Y]
    dx, dy = after[row, X] - x, after[row, Y] - y
    moved = math.sqrt(dx * dx + dy * dy) + 1e-30
    return int(cast_ray(index, terrain[row], x, y, dx / moved, dy / moved, moved + 1e-9)[1])


@kernel
def _undo_crossings(index: EdgeIndex, terrain: Ints, touching: Bools, before: Floats, after: Floats) -> None:
    """Short steps stop a body at a wall, but a heavy crowd could still squeeze a light one through."""
    for row in range(len(before)):
        if touching[row] and _first_crossed(index, terrain, before, after, row) == Touch.WALL:
            after[row, X], after[row, Y], after[row, VX], after[row, VY] = (
                before[row, X],
                before[row, Y],
                0,
                0,
            )


@allocating_kernel
def _find_falling(index: EdgeIndex, terrain: Ints, active: Bools, before: Floats, after: Floats) -> list[int]:
    return [
        row
        for row in range(len(before))
        if active[row] and _first_crossed(index, terrain, before, after, row) == Touch.LEDGE
    ]
