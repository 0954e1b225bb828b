"""Copies of a population's percept, which a user's code may keep."""

import math
from collections.abc import Sequence
from typing import Any

from animats import body, whiskers
from animats.brain import PERIOD
from animats.custom.base import Body, Percept, Percepts
from world import percepts
from world.arrays import Bools
from world.parameters import Settings

MOST = 1e6  # far beyond any drive, and far from overflow


def body_of(settings: Settings) -> Body:
    return Body(
        settings[body.RADIUS], settings[body.SPEED], math.radians(settings[body.TURN_RATE]), settings[PERIOD]
    )


class Copier:
    """It must be made anew whenever the settings change."""

    def __init__(self, settings: Sequence[Settings], percept: percepts.Percept) -> None:
        self._angles = [
            tuple(angles[: row[whiskers.COUNT]])
            for row, angles in zip(settings, percept.angles.tolist(), strict=True)
        ]
        self._goals = [(x, y, radius) if radius else None for x, y, radius in percept.goals.tolist()]

    def rows(self, percept: percepts.Percept, tick: int) -> list[Percept]:
        return [
            Percept(
                angles, (*ranges[: len(angles)],), (*feels[: len(angles)],), bumped, x, y, heading, goal, tick
            )
            for angles, ranges, feels, bumped, (heading, x, y), goal in zip(
                self._angles,
                percept.ranges.tolist(),
                percept.feels.tolist(),
                percept.bumped.tolist(),
                percept.poses.tolist(),
                self._goals,
                strict=False,
            )
        ]


def copy_of(percept: percepts.Percept, tick: int, due: Bools) -> Percepts:
    heading, x, y = percept.poses.T.copy()
    fans = percept.angles.copy(), percept.ranges.copy(), percept.feels.copy()
    return Percepts(*fans, percept.bumped.copy(), x, y, heading, percept.goals.copy(), tick, due.copy())


COMMAND_WANTED = f"a command is two finite numbers, forward and turn, each below {MOST:,.0f} in size"


def as_command(given: Any) -> tuple[float, float] | None:
    """None unless it is two sensible numbers."""
    try:
        forward, turn = given
        return (float(forward), float(turn)) if -MOST < forward < MOST and -MOST < turn < MOST else None
    except (TypeError, ValueError):
        return None
