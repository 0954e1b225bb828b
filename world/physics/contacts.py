"""Deciding which bodies need their contacts solved, and in which Space."""

import math
from collections import Counter

import numpy as np
import pymunk

from world.arrays import Bools, Floats, Ints
from world.edges import WALLS, EdgeIndex, any_within
from world.kernels import kernel
from world.percepts import TICK
from world.physics.bodies import FORCE_X, FORCE_Y, SPIN, VX, VY, Bodies, X, Y
from world.physics.contact_space import TERRAINS_A_SPACE, TILE_IN_MARGINS, ContactSpace
from world.physics.space import MIN_STEPS

_STEP_SHARE = 0.3  # no body moves farther in one step than this share of its run's smallest size
_FRICTION = 0.5  # between moving bodies; walls are smooth
_MOST_IDLE_SPACES = 200  # each holds about 0.4 MB
_STEPS, _TILE_X, _TILE_Y = range(3)


class Contacts:
    """Lone bodies share a Space with others in the same few terrains. A run of several bodies has its own."""

    def __init__(self, bodies: Bodies) -> None:
        self._bodies = bodies
        count, firsts = len(bodies.run), bodies.member_offsets[:-1]
        apart = bodies.accompanied | bodies.changeable
        groups = np.where(apart, -1 - bodies.run, bodies.terrain // TERRAINS_A_SPACE)
        self._groups: list[int] = groups.tolist()
        self._group_sizes = Counter(self._groups)
        self._spaces: dict[tuple[int, int, float, int], ContactSpace] = {}
        self._occupied: dict[ContactSpace, None] = {}
        self._homes: dict[int, ContactSpace] = {}
        self._objects: dict[int, tuple[pymunk.Body, pymunk.Shape]] = {}

        smallest = np.minimum.reduceat(bodies.size[bodies.members], firsts)[bodies.run]
        largest = np.maximum.reduceat(bodies.reach[bodies.members], firsts)[bodies.run]
        self._builds = np.column_stack(
            [bodies.mass, bodies.reach - bodies.size, smallest * _STEP_SHARE, largest]
        )
        self.touching = np.zeros(count, bool)
        self._steps = np.full(len(firsts), MIN_STEPS)
        self._berths = np.zeros((count, 3), np.int64)
        self._margins = np.zeros(count)
        self._moved = np.empty(count, np.int64)

    def prepare(self) -> list[int]:
        """House the bodies that may touch something in the coming tick. Returns those that have come free."""
        bodies, touching, builds = self._bodies, self.touching, self._builds
        any_touch = _find_touching(
            bodies.edges,
            bodies.terrain,
            bodies.active,
            bodies.accompanied,
            builds,
            bodies.state,
            bodies.push,
            touching,
        )
        if not (any_touch or self._occupied):
            return []
        _raise_steps(touching, bodies.run, bodies.state, bodies.push, builds, self._steps)
        count = _assign_berths(
            touching, bodies.run, bodies.state, builds, self._steps, self._berths, self._margins, self._moved
        )
        moved = self._moved[:count].tolist()
        for row in moved:
            self._rehouse(row)
        bodies.bumped[:] = False
        return [row for row in moved if row not in self._homes]

    def advance(self) -> bool:
        """Move the housed bodies one tick on from `before`. Returns whether there are any."""
        for space in self._occupied:
            space.advance()
        return bool(self._occupied)

    def forget(self, rows: list[int], terrains: set[int]) -> None:
        """These rows now hold the bodies of new runs, and these numbers stand for new terrains."""
        self._berths[rows], self._steps[self._bodies.run[rows]] = 0, MIN_STEPS
        for row in rows:
            self._rehouse(row)
            self._objects.pop(row, None)  # pymunk keeps the correction of a body's last overlap
        groups = {self._groups[row] for row in rows}
        for key in [key for key in self._spaces if key[0] in groups]:
            if key[0] < 0:
                del self._spaces[key]
            elif terrains:
                self._spaces[key].forget(terrains)

    def _rehouse(self, row: int) -> None:
        steps, tile_x, tile_y = self._berths[row].tolist()
        old, new = self._homes.pop(row, None), self._space_for(row, steps) if steps else None
        if old is not None and old is not new:
            old.release(row, *self._objects[row])
            if not len(old):
                del self._occupied[old]
        if new is None:
            self._bodies.touches[row] = 0
            return
        if row not in self._objects:
            self._objects[row] = self._make(row)
        new.admit(row, *self._objects[row], (int(self._bodies.terrain[row]), tile_x, tile_y))
        self._homes[row], self._occupied[new] = new, None

    def _space_for(self, row: int, steps: int) -> ContactSpace:
        group, margin = self._groups[row], float(self._margins[row])
        walls = len(self._bodies.terrain_of(row).walls)
        key = group, steps, margin, (300 if walls < 2000 else 6000)
        if key not in self._spaces:
            if len(self._spaces) > len(self._occupied) + _MOST_IDLE_SPACES:
                self._spaces = {key: space for key, space in self._spaces.items() if space in self._occupied}
            self._spaces[key] = ContactSpace(self._bodies, self._group_sizes[group], *key[1:])
        return self._spaces[key]

    def _make(self, row: int) -> tuple[pymunk.Body, pymunk.Shape]:
        bodies = self._bodies
        body, size = pymunk.Body(bodies.mass[row], bodies.moment[row]), bodies.size[row]
        shape = (
            pymunk.Circle(body, size)
            if row < bodies.animats
            else pymunk.Poly.create_box(body, (2 * size, 2 * size))
        )
        shape.friction = _FRICTION
        return body, shape


@kernel
def _find_touching(
    index: EdgeIndex,
    terrain: Ints,
    active: Bools,
    accompanied: Bools,
    builds: Floats,
    state: Floats,
    push: Floats,
    touching: Bools,
) -> bool:
    """Mark the bodies that have company, or whose free flight would meet a wall."""
    found, dt = False, TICK / MIN_STEPS
    for row in range(len(touching)):
        touches = active[row] and accompanied[row]
        if active[row] and not touches:
            # pymunk moves a body before it applies forces, so the first step goes at the old velocity.
            mass, _, _, radius = builds[row]
            x, y, dx, dy = state[row, X], state[row, Y], state[row, VX] * dt, state[row, VY] * dt
            next_dx, next_dy = dx + push[row, FORCE_X] / mass * dt**2, dy + push[row, FORCE_Y] / mass * dt**2
            step = math.sqrt(max(dx**2 + dy**2, next_dx**2 + next_dy**2)) + 1e-6
            if any_within(index, terrain[row], x + dx, y + dy, radius + step, WALLS):
                # Discs this large, at both ends of each step, cover all that the body sweeps on the way.
                reach = math.sqrt(radius**2 + step**2 / 4) + 1e-6
                for at_x, at_y in ((x, y), (x + dx, y + dy), (x + dx + next_dx, y + dy + next_dy)):
                    touches = touches or any_within(index, terrain[row], at_x, at_y, reach, WALLS)
        touching[row] = touches
        found |= touches
    return found


@kernel
def _raise_steps(
    touching: Bools, run: Ints, state: Floats, push: Floats, builds: Floats, steps: Ints
) -> None:
    """Double a run's steps a tick until none of its bodies can tunnel."""
    for row in range(len(touching)):
        if touching[row]:
            mass, overhang, longest_step, _ = builds[row]
            speed = math.sqrt(state[row, VX] ** 2 + state[row, VY] ** 2) + abs(state[row, SPIN]) * overhang
            speed += math.sqrt(push[row, FORCE_X] ** 2 + push[row, FORCE_Y] ** 2) / mass * TICK
            while speed * TICK > steps[run[row]] * longest_step:
                steps[run[row]] *= 2


@kernel
def _assign_berths(
    touching: Bools,
    run: Ints,
    state: Floats,
    builds: Floats,
    steps: Ints,
    berths: Ints,
    margins: Floats,
    moved: Ints,
) -> int:
    """Give each touching body its steps and tile, and the others zeros. Lists and counts the changes."""
    count = 0
    for row in range(len(touching)):
        berth = 0, 0, 0
        if touching[row]:
            # Twice the travel, as a glancing blow can send a light body off faster than what hit it.
            _, _, longest_step, reach = builds[row]
            margins[row] = 2.0 ** math.ceil(math.log2(reach + 2 * steps[run[row]] * longest_step))
            side = TILE_IN_MARGINS * margins[row]
            berth = steps[run[row]], math.floor(state[row, X] / side), math.floor(state[row, Y] / side)
        if berth != (berths[row, _STEPS], berths[row, _TILE_X], berths[row, _TILE_Y]):
            berths[row, _STEPS], berths[row, _TILE_X], berths[row, _TILE_Y] = berth
            moved[count] = row
            count += 1
    return count
