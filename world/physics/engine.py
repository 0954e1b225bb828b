"""Stepping all the bodies of many independent runs.

Every body first flies through one shared Space that holds no shapes, which is cheap. A run that has
several bodies, or whose body would have touched a wall on the way, then takes the tick again in a Space
of its own, where pymunk finds and solves the contacts.
"""

import math

import numpy as np

from world.arrays import Bools, Floats, Ints
from world.edges import WALLS, EdgeIndex, any_within, cast_ray
from world.kernels import kernel
from world.percepts import TICK, Touch
from world.physics.bodies import COS, FORCE_X, FORCE_Y, HEADING, SIN, SPIN, TORQUE, VX, VY, Bodies, X, Y
from world.physics.contacts import ContactSpace
from world.physics.space import MIN_STEPS, ArraySpace

_FLOOR_GRIP = 1.0  # m/s²: how hard the floor brakes a sliding crate


class Physics:
    def __init__(self, bodies: Bodies) -> None:
        self._bodies = bodies
        self._flight = ArraySpace(bodies.mass, bodies.moment)
        self._flight.state[:] = bodies.state
        bodies.state, bodies.push = self._flight.state, self._flight.push
        self._own_spaces: dict[int, ContactSpace] = {}
        self._touching_runs = np.empty(len(bodies.run), np.int64)
        self._were_touching: set[int] = set()
        self._has_ledges = bool((bodies.edges.kinds == Touch.LEDGE).any())

    def advance(self) -> bool:
        """Move every body one tick under its `push`. Returns whether something fell."""
        bodies, flight = self._bodies, self._flight
        if len(bodies.state) > bodies.animats:
            _brake_crates(bodies.animats, bodies.state, bodies.size, bodies.mass, bodies.moment, bodies.push)
        bodies.before[:] = bodies.state
        flight.load()
        for _ in range(MIN_STEPS):
            flight.step(MIN_STEPS)
        flight.store()

        count = _find_touching(
            bodies.edges,
            bodies.terrain,
            bodies.run,
            bodies.active,
            bodies.accompanied,
            bodies.size,
            bodies.before,
            bodies.state,
            self._touching_runs,
        )
        if count or self._were_touching:
            self._solve_contacts(set(self._touching_runs[:count].tolist()))
        _face_headings(bodies.state, bodies.facing)
        return self._has_ledges and self._let_fall()

    def _solve_contacts(self, runs: set[int]) -> None:
        self._bodies.bumped[:] = False
        for run in runs:
            if run not in self._own_spaces:
                self._own_spaces[run] = ContactSpace(self._bodies, run)
            elif run not in self._were_touching:
                self._own_spaces[run].forget_contacts()
            self._own_spaces[run].advance()
        self._were_touching = runs

    def _let_fall(self) -> bool:
        bodies = self._bodies
        falling = _find_falling(bodies.edges, bodies.terrain, bodies.active, bodies.before, bodies.state)
        for row in falling:
            bodies.fallen[row], bodies.active[row] = True, False
            if row >= bodies.animats:
                self._own_spaces[bodies.run[row]].remove(row)
        return bool(falling)

    def retire(self, run: int) -> None:
        """Stop spending time and memory on a run that has ended."""
        self._bodies.active[self._bodies.rows_of(run)] = False
        self._own_spaces.pop(run, None)

    def put(self, row: int, x: float, y: float) -> None:
        """Set a body down somewhere else, at rest."""
        self._bodies.state[row, [X, Y, VX, VY, SPIN]] = x, y, 0, 0, 0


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
def _find_touching(
    index: EdgeIndex,
    terrain: Ints,
    run: Ints,
    active: Bools,
    accompanied: Bools,
    size: Floats,
    before: Floats,
    after: Floats,
    runs: Ints,
) -> int:
    """List in `runs` those whose free flight from `before` to `after` will not do, and count them."""
    count = 0
    for row in range(len(run)):
        if not active[row]:
            continue
        touching = accompanied[row]
        if not touching:
            # pymunk moves a body before it applies forces, so the first step goes at the old velocity.
            x0, y0, x2, y2 = before[row, X], before[row, Y], after[row, X], after[row, Y]
            x1, y1 = x0 + before[row, VX] * (TICK / MIN_STEPS), y0 + before[row, VY] * (TICK / MIN_STEPS)
            step = math.sqrt(max((x1 - x0) ** 2 + (y1 - y0) ** 2, (x2 - x1) ** 2 + (y2 - y1) ** 2))
            if any_within(index, terrain[row], x1, y1, size[row] + step, WALLS):
                # Discs this large, at both ends of a step, cover all that the body sweeps on the way.
                reach = math.sqrt(size[row] ** 2 + step**2 / 4)
                for x, y in ((x0, y0), (x1, y1), (x2, y2)):
                    touching = touching or any_within(index, terrain[row], x, y, reach, WALLS)
        if touching:
            runs[count] = run[row]
            count += 1
    return count


@kernel
def _face_headings(state: Floats, facing: Floats) -> None:
    for row in range(len(state)):
        facing[row, COS], facing[row, SIN] = math.cos(state[row, HEADING]), math.sin(state[row, HEADING])


@kernel
def _find_falling(index: EdgeIndex, terrain: Ints, active: Bools, before: Floats, after: Floats) -> list[int]:
    """The rows whose centre has crossed a ledge."""
    falling = []
    for row in range(len(before)):
        dx, dy = after[row, X] - before[row, X], after[row, Y] - before[row, Y]
        moved = math.sqrt(dx * dx + dy * dy)
        if active[row] and moved > 0:
            x, y = before[row, X], before[row, Y]
            if cast_ray(index, terrain[row], x, y, dx / moved, dy / moved, moved + 1e-9)[1] == Touch.LEDGE:
                falling.append(row)
    return falling
