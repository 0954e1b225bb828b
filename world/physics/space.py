"""A pymunk Space whose bodies are moved through arrays. No other module uses pymunk.batch."""

import numpy as np
import pymunk
from pymunk import batch

from world.arrays import Floats, Ints
from world.percepts import TICK

_Body, _Contact = batch.BodyFields, batch.ArbiterFields
_STATE = _Body.ANGLE | _Body.POSITION | _Body.VELOCITY | _Body.ANGULAR_VELOCITY
_PUSH = _Body.FORCE | _Body.TORQUE
_CONTACT = _Contact.BODY_A_ID | _Contact.BODY_B_ID | _Contact.NORMAL

MIN_STEPS = 2


class ArraySpace:
    """Fill `state` and `push`, call `load`, `step` as often as needed, and then `store`.

    The arrays' rows go with the bodies in the order of `body_ids`, which changes only when one is removed.
    The next row goes with the static body, and must stay zero.
    """

    def __init__(self, capacity: int) -> None:
        self.space = pymunk.Space()
        self.space.solver_mode = pymunk.SolverMode.BASELINE
        self.space.collision_slop = 0.002  # the default, 0.1, is meant for pixels
        self.space.collision_bias = 1e-6  # the share of an overlap that is left after a second
        self.space.collision_persistence = 1  # so that only present contacts are listed
        self.static_body = self.space.static_body
        # pymunk reallocates a buffer that is nearly full, so there is one more row still.
        self.state, self.push = np.zeros((capacity + 2, 6)), np.zeros((capacity + 2, 3))
        self._states, self._pushes, self._answers = batch.Buffer(), batch.Buffer(), batch.Buffer()
        self._states.set_float_buf(self.state)
        self._pushes.set_float_buf(self.push)

    def body_ids(self) -> Ints:
        self._answers.clear()
        batch.get_space_bodies(self.space, _Body.BODY_ID, self._answers)
        return np.frombuffer(self._answers.int_buf(), np.int64)[:-1].copy()

    def load(self) -> None:
        batch.set_space_bodies(self.space, _STATE, self._states)

    def step(self, steps_per_tick: int) -> None:
        batch.set_space_bodies(self.space, _PUSH, self._pushes)  # pymunk clears forces after each step
        self.space.step(TICK / steps_per_tick)

    def store(self) -> None:
        self._states.clear()
        batch.get_space_bodies(self.space, _STATE, self._states)

    def contacts(self) -> tuple[Ints, Floats]:
        """For each contact of the last step: two body ids, and the x and y of the way from one to the other.

        Both arrays are flat, and are valid until the next call.
        """
        answers = self._answers
        answers.clear()
        batch.get_space_arbiters(self.space, _CONTACT, answers)
        return np.frombuffer(answers.int_buf(), np.int64), np.frombuffer(answers.float_buf())
