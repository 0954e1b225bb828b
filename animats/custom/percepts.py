"""Copies of a population's percept, which a user's code may keep."""

import math
from collections.abc import Callable, Iterable, Sequence
from functools import partial
from itertools import repeat
from operator import call, getitem
from typing import Any

from numpy.typing import NDArray

from animats import body
from animats.brains.base import PERIOD
from animats.custom.base import Body, Percept, Percepts
from animats.sensors import sensed_channels, whiskers
from animats.sensors.base import Channel
from world.core.arrays import Bools
from world.core.percepts import PerceptBatch
from world.parameters import Settings

MOST = 1e6  # far beyond any drive, and far from overflow

_percept_from = partial(tuple.__new__, Percept)  # as `Percept._make`, with no call in Python


def body_of(settings: Settings) -> Body:
    return Body(
        settings[body.RADIUS], settings[body.SPEED], math.radians(settings[body.TURN_RATE]), settings[PERIOD]
    )


class PerceptSplitter:
    """Copies a population's percept into a `Percept` for each animat. Make a new one when settings change."""

    def __init__(self, settings: Sequence[Settings], percept: PerceptBatch) -> None:
        self._widths = [slice(row[whiskers.COUNT]) for row in settings]
        self._columns = [
            self._column(channel, getattr(percept, channel.name)) for channel in sensed_channels()
        ]
        self._goals = [(x, y, radius) if radius else None for x, y, radius in percept.goals.tolist()]

    def _column(self, channel: Channel, values: NDArray[Any]) -> Callable[[], Iterable[object]]:
        """A function that gives a channel's present value for each animat."""

        def unpadded() -> Iterable[object]:
            return map(tuple, map(getitem, values.tolist(), self._widths))

        column = unpadded if channel.per_whisker else values.tolist
        return list(column()).copy if channel.constant else column

    def rows(self, tick: int) -> list[Percept]:
        fields = zip(*map(call, self._columns), self._goals, repeat(tick))
        return list(map(_percept_from, fields))


def copy_of(percept: PerceptBatch, tick: int, due: Bools) -> Percepts:
    readings = [getattr(percept, channel.name).copy() for channel in sensed_channels()]
    return Percepts._make([*readings, percept.goals.copy(), tick, due.copy()])


COMMAND_WANTED = f"a command is two finite numbers, forward and turn, each below {MOST:,.0f} in size"


def as_command(given: Any) -> tuple[float, float] | None:
    """None unless it is two sensible numbers."""
    try:
        forward, turn = given
        return (float(forward), float(turn)) if -MOST < forward < MOST and -MOST < turn < MOST else None
    except (TypeError, ValueError):
        return None
