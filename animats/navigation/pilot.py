"""Path following: a look-ahead controller that turns a route into speeds and avoids obstacles."""

import math
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from animats import body
from animats.brains.base import PERIOD
from planners.frontier.search import cell_cost
from planners.mapping.occupancy import OccupancyGrid, SquaredDistances
from world.core.arrays import Bools, Bytes, Floats
from world.core.kernels import kernel
from world.core.percepts import TICK, PerceptBatch
from world.parameters import Parameter, Settings

LOOK_AHEAD = Parameter("pilot.look_ahead", 1.0, "How far along its route the pilot aims", "m", 0.2, 3)

_TURN_TIME = 0.3  # seconds; the time constant of the heading controller
_WIDEST_DRIVING_ANGLE = 1.0  # radians of heading error at which the forward speed falls to 0
_CREEP_SPEED = 0.08  # m/s through the tightest gaps
_STUCK_TIME = 5.0  # seconds without moving one radius
_SWERVE_GAP = 0.12  # metres from the rim within which an obstacle causes a swerve
_SWERVE = 0.5  # radians, for an obstacle that touches the rim


class AnimatPercept(NamedTuple):
    """One animat's row of a `PerceptBatch`. The arrays are views, valid until the next tick."""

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

    @property
    def scan(self) -> tuple[float, float, float, Floats, Floats, Bools]:
        """The pose and the whiskers' readings, as `OccupancyGrid.add_scan` takes them."""
        return self[:6]


@dataclass(frozen=True)
class MotionLimits:
    """A body's size, top rates and stopping behaviour, in metres, seconds and radians."""

    radius: float
    speed: float
    turn_rate: float
    period: float
    """The time between decisions."""
    lag: float
    """Seconds that the body coasts for after it is told to stop."""
    braking: float
    """The greatest deceleration."""

    @classmethod
    def of(cls, settings: Settings) -> "MotionLimits":
        lag = settings[PERIOD] + TICK / (1 - settings[body.FORWARD_WEIGHT])
        rates = settings[body.SPEED], math.radians(settings[body.TURN_RATE])
        return cls(
            settings[body.RADIUS], *rates, settings[PERIOD], lag, settings[body.FORCE] / settings[body.MASS]
        )

    def stopping_speed(self, distance: float) -> float:
        """The highest speed from which the body can stop within `distance`."""
        distance = max(distance, 0)
        return min(self.speed, distance / (2 * self.lag), math.sqrt(self.braking * distance))

    def turn_toward(self, angle: float) -> float:
        """The rate of turn that corrects a heading error of `angle`."""
        return min(max(angle / (_TURN_TIME + self.period - TICK), -self.turn_rate), self.turn_rate)

    def head_for(self, percept: AnimatPercept, x: float, y: float, speed: float) -> tuple[float, float]:
        """Forward speed and rate of turn toward a point, slowed and swerved for what the whiskers feel."""
        room, swerve = _avoid_obstacles(percept.angles, percept.ranges, percept.feels, self.radius)
        angle = math.remainder(math.atan2(y - percept.y, x - percept.x) - percept.heading, math.tau)
        aligned = max(1 - abs(angle) / _WIDEST_DRIVING_ANGLE, 0)
        return min(speed * aligned, self.stopping_speed(room)), self.turn_toward(angle + swerve * aligned)


class Pilot:
    """Follows a route over an occupancy grid.

    It aims at the farthest point within the look-ahead that it can drive straight to without less clearance
    than the route has, and slows down in narrow gaps.
    """

    def __init__(self, grid: OccupancyGrid, costmap: Bytes, settings: Settings) -> None:
        self._grid, self._costmap = grid, costmap
        self.route: Floats = np.empty((0, 2))
        """The points still to be driven, as rows of x, y."""
        self.blocked_at = math.inf
        """The distance along the route to the first point that is now blocked, or infinity."""
        self._anchor, self._time_near_anchor = (math.inf, math.inf), 0.0
        self.configure(settings)

    def configure(self, settings: Settings) -> None:
        self.limits, self._look_ahead = MotionLimits.of(settings), settings[LOOK_AHEAD]

    def follow(self, route: Floats) -> None:
        self.route, self.blocked_at = route, math.inf

    def drive(self, percept: AnimatPercept) -> tuple[float, float]:
        """The forward speed and rate of turn to request. The route must not be empty."""
        grid, limits = self._grid, self.limits
        passed, aim, blocked, tightest = _scan_route(
            self.route,
            *grid.origin,
            grid.resolution,
            grid.clearance,
            grid.tags,
            self._costmap,
            percept.x,
            percept.y,
            self._look_ahead,
        )
        aim_x, aim_y = self.route[aim].tolist()
        self.route, self.blocked_at = (
            self.route[passed:],
            (blocked - passed) * grid.resolution if blocked else math.inf,
        )
        gap = math.sqrt(tightest) * grid.resolution - limits.radius
        speed = limits.stopping_speed(
            min(self.blocked_at, 4 * gap + 0.1, math.hypot(aim_x - percept.x, aim_y - percept.y))
        )
        return limits.head_for(percept, aim_x, aim_y, max(speed, min(_CREEP_SPEED, limits.speed)))

    def is_stuck(self, percept: AnimatPercept) -> bool:
        """Whether the body has stayed within one radius of a spot for too long.

        Call it once a decision, since it keeps the timer. A true answer restarts the timer.
        """
        limits = self.limits
        self._time_near_anchor += limits.period
        timeout = _STUCK_TIME + math.pi / limits.turn_rate + limits.radius / min(_CREEP_SPEED, limits.speed)
        stuck = self._time_near_anchor > timeout
        if stuck or math.dist(self._anchor, (percept.x, percept.y)) > limits.radius:
            self._anchor, self._time_near_anchor = (percept.x, percept.y), 0.0
        return stuck


@kernel
def _scan_route(
    route: Floats,
    left: float,
    bottom: float,
    resolution: float,
    clearance: SquaredDistances,
    tags: Bytes,
    costmap: Bytes,
    x: float,
    y: float,
    look_ahead: float,
) -> tuple[int, int, int, int]:
    """Check the route against the grid, and choose the point to aim at.

    Returns the indices of the nearest point, the point to aim at and the first blocked point (0 if none is),
    and then the least clearance just ahead, in squared cells.
    """
    window = int(look_ahead / resolution) + 2
    passed, nearest = 0, math.inf
    for point in range(min(len(route), 2 * window)):
        square = (route[point, 0] - x) ** 2 + (route[point, 1] - y) ** 2
        if square <= nearest:
            passed, nearest = point, square

    blocked, was_open = 0, False
    for point in range(passed, len(route)):
        cell = int((route[point, 1] - bottom) / resolution), int((route[point, 0] - left) / resolution)
        is_open = cell_cost(costmap, clearance[cell], tags[cell]) > 0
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
            least = min(least, clearance[cell] if cell_cost(costmap, clearance[cell], tags[cell]) else 0)
        if least >= needed and point >= aim:
            aim = point
        if point < passed + window // 2:
            tightest = needed
    return passed, aim, blocked, int(tightest)


@kernel
def _avoid_obstacles(angles: Floats, ranges: Floats, feels: Bools, radius: float) -> tuple[float, float]:
    """The free distance straight ahead, and the angle by which to swerve from obstacles close beside."""
    room, left, right = math.inf, 0.0, 0.0
    for whisker in range(len(angles)):
        if feels[whisker] and abs(angles[whisker]) <= math.pi / 2:
            ahead, aside = (
                ranges[whisker] * math.cos(angles[whisker]),
                ranges[whisker] * math.sin(angles[whisker]),
            )
            if abs(aside) < radius and ahead > radius / 2:
                room = min(room, ahead - math.sqrt(radius**2 - aside**2))
            urgency = 1 - (ranges[whisker] - radius) / _SWERVE_GAP
            if aside > 0:
                left = max(left, urgency)
            else:
                right = max(right, urgency)
    return room, _SWERVE * (right - left)
