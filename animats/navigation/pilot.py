"""Turning a route into smooth motion."""

import math
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from animats import body
from animats.body.smoothing import FORWARD_WEIGHT
from animats.brains.base import PERIOD
from planners.frontier.search import toll_of
from planners.mapping.occupancy import OccupancyGrid, Squares
from world.core.arrays import Bools, Bytes, Floats
from world.core.kernels import kernel
from world.core.percepts import TICK, PerceptBatch
from world.parameters import Parameter, Settings

LOOK_AHEAD = Parameter("pilot.look_ahead", 1.0, "How far along its route the pilot aims", "m", 0.2, 3)

_TURN_TIME = 0.3  # seconds in which it would like to be facing its aim
_WIDEST_DRIVING_ANGLE = 1.0
_CREEP = 0.08  # m/s through the tightest gaps
_PATIENCE = 5.0  # seconds without getting one radius away


class AnimatPercept(NamedTuple):
    """One animat's row of a percept."""

    x: float
    y: float
    heading: float
    angles: Floats
    ranges: Floats
    feels: Bools
    bumped: bool

    @classmethod
    def of(cls, percept: PerceptBatch, row: int) -> "AnimatPercept":
        return cls(
            percept.x.item(row),
            percept.y.item(row),
            percept.heading.item(row),
            percept.angles[row],
            percept.ranges[row],
            percept.feels[row],
            percept.bumped.item(row),
        )


@dataclass(frozen=True)
class MotionLimits:
    """What a pilot knows of its body."""

    radius: float
    speed: float
    turn_rate: float
    period: float
    lag: float
    """Seconds that the body coasts for after it is told to stop."""
    braking: float

    @classmethod
    def of(cls, settings: Settings) -> "MotionLimits":
        lag = settings[PERIOD] + TICK / (1 - settings[FORWARD_WEIGHT])
        rates = settings[body.SPEED], math.radians(settings[body.TURN_RATE])
        return cls(
            settings[body.RADIUS], *rates, settings[PERIOD], lag, settings[body.FORCE] / settings[body.MASS]
        )

    def stopping_speed(self, distance: float) -> float:
        """The fastest from which it can stop within `distance`."""
        distance = max(distance, 0)
        return min(self.speed, distance / (2 * self.lag), math.sqrt(self.braking * distance))

    def turn_toward(self, angle: float) -> float:
        return min(max(angle / (_TURN_TIME + self.period - TICK), -self.turn_rate), self.turn_rate)

    def head_for(self, senses: AnimatPercept, x: float, y: float, speed: float) -> tuple[float, float]:
        """The request that takes the body toward a point, as far as the reflex allows."""
        room, swerve = feel_around(senses.angles, senses.ranges, senses.feels, self.radius)
        angle = math.remainder(math.atan2(y - senses.y, x - senses.x) - senses.heading, math.tau)
        aligned = max(1 - abs(angle) / _WIDEST_DRIVING_ANGLE, 0)
        return min(speed * aligned, self.stopping_speed(room)), self.turn_toward(angle + swerve * aligned)


class Pilot:
    """It aims at the farthest point of the route that it can drive straight at with as much clearance."""

    def __init__(self, grid: OccupancyGrid, tolls: Bytes, settings: Settings) -> None:
        self._grid, self._tolls = grid, tolls
        self.route: Floats = np.empty((0, 2))
        """What is still to be driven."""
        self.open_for = math.inf
        """The distance along the route to the first point that has turned out to be blocked."""
        self._anchor, self._lingered = (math.inf, math.inf), 0.0
        self.configure(settings)

    def configure(self, settings: Settings) -> None:
        self.limits, self._look_ahead = MotionLimits.of(settings), settings[LOOK_AHEAD]

    def follow(self, route: Floats) -> None:
        self.route, self.open_for = route, math.inf

    def drive(self, senses: AnimatPercept) -> tuple[float, float]:
        grid, limits = self._grid, self.limits
        passed, aim, blocked, tightest = _survey(
            self.route,
            *grid.origin,
            grid.resolution,
            grid.clearance,
            grid.notes,
            self._tolls,
            senses.x,
            senses.y,
            self._look_ahead,
        )
        aim_x, aim_y = self.route[aim].tolist()
        self.route, self.open_for = (
            self.route[passed:],
            (blocked - passed) * grid.resolution if blocked else math.inf,
        )
        gap = math.sqrt(tightest) * grid.resolution - limits.radius
        speed = limits.stopping_speed(
            min(self.open_for, 4 * gap + 0.1, math.hypot(aim_x - senses.x, aim_y - senses.y))
        )
        return limits.head_for(senses, aim_x, aim_y, max(speed, min(_CREEP, limits.speed)))

    def is_stuck(self, senses: AnimatPercept) -> bool:
        """Call once a decision. True once each time that the body has lingered too long."""
        limits = self.limits
        self._lingered += limits.period
        patience = _PATIENCE + math.pi / limits.turn_rate + limits.radius / min(_CREEP, limits.speed)
        stuck = self._lingered > patience
        if stuck or math.dist(self._anchor, (senses.x, senses.y)) > limits.radius:
            self._anchor, self._lingered = (senses.x, senses.y), 0.0
        return stuck


@kernel
def _survey(
    route: Floats,
    left: float,
    bottom: float,
    resolution: float,
    clearance: Squares,
    notes: Bytes,
    tolls: Bytes,
    x: float,
    y: float,
    look_ahead: float,
) -> tuple[int, int, int, int]:
    """The route's nearest point, the one to aim at, the first blocked or 0, and the clearance ahead."""
    window = int(look_ahead / resolution) + 2
    passed, nearest = 0, math.inf
    for point in range(min(len(route), 2 * window)):
        square = (route[point, 0] - x) ** 2 + (route[point, 1] - y) ** 2
        if square <= nearest:
            passed, nearest = point, square

    blocked, was_open = 0, False
    for point in range(passed, len(route)):
        cell = int((route[point, 1] - bottom) / resolution), int((route[point, 0] - left) / resolution)
        is_open = toll_of(tolls, clearance[cell], notes[cell]) > 0
        if was_open and not is_open:  # a route may begin by leaving a tight spot
            blocked = point
            break
        was_open |= is_open

    column, row = (x - left) / resolution, (y - bottom) / resolution
    aim, needed = min(passed + 2, len(route) - 1), clearance[int(row), int(column)]
    tightest = needed
    for point in range(passed, min(passed + window, blocked or len(route))):
        dx, dy = (route[point, 0] - x) / resolution, (route[point, 1] - y) / resolution
        needed = min(needed, clearance[int(row + dy), int(column + dx)])
        steps, least = int(max(abs(dx), abs(dy))) + 1, needed
        for step in range(1, steps):
            cell = int(row + dy * step / steps), int(column + dx * step / steps)
            least = min(least, clearance[cell] if toll_of(tolls, clearance[cell], notes[cell]) else 0)
        if least >= needed and point >= aim:
            aim = point
        if point < passed + window // 2:
            tightest = needed
    return passed, aim, blocked, int(tightest)


_WARY_GAP = 0.12
_SWERVE = 0.5  # radians away from something that touches the rim


@kernel
def feel_around(angles: Floats, ranges: Floats, feels: Bools, radius: float) -> tuple[float, float]:
    """How far the body can go straight on, and the angle by which to swerve from what is close beside it."""
    room, left, right = math.inf, 0.0, 0.0
    for whisker in range(len(angles)):
        if feels[whisker] and abs(angles[whisker]) <= math.pi / 2:
            on, aside = (
                ranges[whisker] * math.cos(angles[whisker]),
                ranges[whisker] * math.sin(angles[whisker]),
            )
            if abs(aside) < radius and on > radius / 2:
                room = min(room, on - math.sqrt(radius**2 - aside**2))
            alarm = 1 - (ranges[whisker] - radius) / _WARY_GAP
            if aside > 0:
                left = max(left, alarm)
            else:
                right = max(right, alarm)
    return room, _SWERVE * (right - left)
