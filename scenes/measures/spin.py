"""How far animats turn on the spot."""

import math

import numpy as np

from animats import body
from animats.population import Population
from scenes.measures.base import Measure
from scenes.measures.info import LOWER, MeasureInfo
from world.core.arrays import Floats
from world.core.kernels import kernel
from world.core.percepts import TICK
from world.parameters import Settings
from world.physics.bodies import HEADING, Bodies, X, Y

_MARKS = 8
_MARK_X, _MARK_Y, _LEAST, _MOST = range(4)


class LongestSpin(Measure):
    """The largest net turn, in degrees, that any animat of a run made without moving one body radius.

    An animat drops a mark each quarter of a radius. A mark keeps the least and greatest heading seen since,
    until the animat is a radius away from it.
    """

    info = MeasureInfo(LOWER, "Largest turn made on the spot, in degrees", 0)

    @classmethod
    def highest(cls, settings: Settings, ticks: int) -> float:
        """Turning at the top rate throughout."""
        return settings[body.TURN_RATE] * ticks * TICK

    def __init__(self, bodies: Bodies, animats: Population) -> None:
        self._bodies = bodies
        self._marks = np.full((bodies.animats, _MARKS, 4), np.inf)
        self._marks[:, 0] = bodies.state[: bodies.animats][:, [X, Y, HEADING, HEADING]]
        self._longest = np.zeros(bodies.animats)

    def update(self) -> None:
        _track(self._bodies.state, self._bodies.size, self._marks, self._longest)

    def value(self, animats: slice, ticks: int) -> float:
        return math.degrees(self._longest[animats].max())


@kernel
def _track(state: Floats, size: Floats, marks: Floats, longest: Floats) -> None:
    for row in range(len(longest)):
        x, y, heading = state[row, X], state[row, Y], state[row, HEADING]
        nearest, unused, turn = math.inf, -1, longest[row]
        for mark in range(_MARKS):
            square = (x - marks[row, mark, _MARK_X]) ** 2 + (y - marks[row, mark, _MARK_Y]) ** 2
            if square < size[row] ** 2:
                least, most = min(marks[row, mark, _LEAST], heading), max(marks[row, mark, _MOST], heading)
                marks[row, mark, _LEAST], marks[row, mark, _MOST] = least, most
                nearest, turn = min(nearest, square), max(turn, most - least)
            else:
                marks[row, mark, _MARK_X], unused = math.inf, mark
        longest[row] = turn
        if unused >= 0 and nearest >= (size[row] / 4) ** 2:
            marks[row, unused, _MARK_X], marks[row, unused, _MARK_Y] = x, y
            marks[row, unused, _LEAST] = marks[row, unused, _MOST] = heading
