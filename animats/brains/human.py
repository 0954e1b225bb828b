"""The brain that a person steers from the viewer."""

import math
from collections.abc import Sequence

import numpy as np

from animats import body
from animats.brains.base import BrainFactory
from world.core.arrays import Bools, Floats, Words
from world.core.percepts import BrainStatus, PerceptBatch
from world.parameters import Settings, column


class HumanBrain:
    """A `BatchBrain` that repeats the last call of `steer` at every decision."""

    def __init__(self, streams: Words) -> None:
        self._controls = np.zeros((len(streams), 2))
        self.done: set[int] = set()

    def steer(self, row: int, forward: float, left: float) -> None:
        """Drive one animat at these fractions, from -1 to 1, of its top rates. The others stop."""
        self._controls[:] = 0
        self._controls[row] = forward, left

    def configure(self, settings: Sequence[Settings]) -> None:
        turn_rates = column(settings, body.TURN_RATE) * math.pi / 180
        self._top_rates = np.column_stack([column(settings, body.SPEED), turn_rates])

    def decide(self, percept: PerceptBatch, due: Bools, requests: Floats) -> None:
        requests[due] = (self._controls * self._top_rates)[due]

    def overlay(self, row: int) -> None:
        return None

    def status(self, row: int) -> BrainStatus:
        return BrainStatus()


def human_brain(name: str) -> BrainFactory:
    return BrainFactory(name, (), HumanBrain, needs_window=True)
