"""How far and how smoothly animats move."""

import math

import numpy as np

from animats import body
from animats.population import Population
from scenes.measures.base import Measure
from scenes.measures.info import LOWER, NEITHER, MeasureInfo
from world.core.arrays import Floats
from world.core.kernels import kernel
from world.core.percepts import TICK
from world.geometry.placement import ANIMATS
from world.parameters import Settings
from world.physics.bodies import COS, SIN, VX, VY, Bodies, X, Y


class Distance(Measure):
    """Metres travelled, by all of a run's animats together."""

    info = MeasureInfo(NEITHER, "Metres travelled", 0)

    def __init__(self, bodies: Bodies, animats: Population) -> None:
        self._bodies = bodies
        self._metres = np.zeros(bodies.animats)

    def update(self) -> None:
        _add_steps(self._bodies.previous_state, self._bodies.state, self._metres)

    def value(self, animats: slice, ticks: int) -> float:
        return math.fsum(self._metres[animats])


@kernel
def _add_steps(before: Floats, after: Floats, metres: Floats) -> None:
    for row in range(len(metres)):
        metres[row] += math.sqrt(
            (after[row, X] - before[row, X]) ** 2 + (after[row, Y] - before[row, Y]) ** 2
        )


class Collisions(Measure):
    """Contacts begun, by all of a run's animats together."""

    info = MeasureInfo(LOWER, "Contacts begun", 0, kind="count")

    @classmethod
    def highest(cls, settings: Settings, ticks: int) -> float:
        """One for each animat at every tick."""
        return settings[ANIMATS] * ticks

    def __init__(self, bodies: Bodies, animats: Population) -> None:
        self._bodies = bodies

    def update(self) -> None:
        """The physics keeps the count."""

    def value(self, animats: slice, ticks: int) -> int:
        return int(self._bodies.collisions[animats].sum())


class Jerk(Measure):
    """The root mean square of the second derivative of forward speed, in m/s³."""

    info = MeasureInfo(LOWER, "Roughness of the ride: root mean square of forward jerk, in m/s³", 0)

    @classmethod
    def highest(cls, settings: Settings, ticks: int) -> float:
        """Reversing from top speed to top speed at every tick."""
        return 4 * settings[body.SPEED] / TICK**2

    def __init__(self, bodies: Bodies, animats: Population) -> None:
        self._bodies = bodies
        self._last_speeds = np.zeros((bodies.animats, 2))
        self._squares = np.zeros(bodies.animats)

    def update(self) -> None:
        _add_squared_jerk(self._bodies.state, self._bodies.facing, self._last_speeds, self._squares)

    def value(self, animats: slice, ticks: int) -> float:
        squares = self._squares[animats]
        return math.sqrt(math.fsum(squares) / len(squares) / ticks)


@kernel
def _add_squared_jerk(state: Floats, facing: Floats, last_speeds: Floats, squares: Floats) -> None:
    for row in range(len(squares)):
        speed = state[row, VX] * facing[row, COS] + state[row, VY] * facing[row, SIN]
        squares[row] += ((speed - 2 * last_speeds[row, 0] + last_speeds[row, 1]) / TICK**2) ** 2
        last_speeds[row, 1], last_speeds[row, 0] = last_speeds[row, 0], speed
