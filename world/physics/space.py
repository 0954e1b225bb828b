"""A pymunk Space whose bodies are moved through arrays. No other module uses the experimental pymunk.batch."""

from collections.abc import Iterable

import numpy as np
import pymunk
from pymunk import batch

from world.arrays import Floats
from world.percepts import TICK

_Body, _Contact = batch.BodyFields, batch.ArbiterFields
_STATE = _Body.ANGLE | _Body.POSITION | _Body.VELOCITY | _Body.ANGULAR_VELOCITY
_PUSH = _Body.FORCE | _Body.TORQUE
_CONTACT = _Contact.BODY_A_ID | _Contact.BODY_B_ID | _Contact.NORMAL

MIN_STEPS = 2
WALL = -1

Contact = tuple[int, int, float, float]
"""A body's number, the number of what it touches or WALL, and the direction from the first to the second."""


class ArraySpace:
    """Fill `state` and `push`, call `load`, `step` as often as needed, and then `store`."""

    def __init__(self, masses: Iterable[float], moments: Iterable[float]) -> None:
        self.space = pymunk.Space()
        self.space.solver_mode = pymunk.SolverMode.BASELINE
        self.space.collision_slop = 0.002  # the default, 0.1, is meant for pixels
        self.space.collision_bias = 1e-6  # the share of an overlap that is left after a second
        self.space.collision_persistence = 1  # so that only present contacts are listed
        self.bodies = [pymunk.Body(mass, moment) for mass, moment in zip(masses, moments, strict=True)]
        self.space.add(*self.bodies)
        self._numbers = {body.id: number for number, body in enumerate(self.bodies)}
        self._numbers[self.space.static_body.id] = WALL
        self.state, self._state_buffer = self._shared_array(6)
        self.push, self._push_buffer = self._shared_array(3)
        self._contact_buffer = batch.Buffer()

    def _shared_array(self, columns: int) -> tuple[Floats, batch.Buffer]:
        # pymunk visits the static body last, and reallocates a buffer that is nearly full: two rows more.
        array = np.zeros((len(self.bodies) + 2, columns))
        buffer = batch.Buffer()
        buffer.set_float_buf(array)
        return array[:-2], buffer

    def load(self) -> None:
        batch.set_space_bodies(self.space, _STATE, self._state_buffer)

    def step(self, steps_per_tick: int) -> None:
        batch.set_space_bodies(self.space, _PUSH, self._push_buffer)  # pymunk clears forces after each step
        self.space.step(TICK / steps_per_tick)

    def store(self) -> None:
        self._state_buffer.clear()
        batch.get_space_bodies(self.space, _STATE, self._state_buffer)

    def contacts(self) -> list[Contact]:
        """The contacts of the last step, once from each moving body's side, in a repeatable order."""
        buffer = self._contact_buffer
        buffer.clear()
        batch.get_space_arbiters(self.space, _CONTACT, buffer)
        ids, normals = memoryview(buffer.int_buf()).cast("P"), memoryview(buffer.float_buf()).cast("d")
        contacts = []
        for at in range(0, len(ids), 2):
            first, second = self._numbers[ids[at]], self._numbers[ids[at + 1]]
            if first != WALL:
                contacts.append((first, second, normals[at], normals[at + 1]))
            if second != WALL:
                contacts.append((second, first, -normals[at], -normals[at + 1]))
        return sorted(contacts)
