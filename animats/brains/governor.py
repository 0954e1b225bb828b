"""The speed governor, which keeps a brain from driving faster than it can stop within what it senses.

It knows only what a brain knows: the whiskers' readings, the body's parameters and its own past requests.
"""

import math
from collections.abc import Sequence

import numpy as np

from animats import body
from animats.brains.base import ticks_per_decision
from world.core.arrays import Bools, Floats
from world.core.kernels import inlined, kernel
from world.core.percepts import FORWARD, TICK, TURN, PerceptBatch
from world.parameters import Settings, column

# The columns of `Governor.rows`. Each name of the second line has two columns, for FORWARD and TURN.
_FOREMOST, _SPACING, _RADIUS, _RELIABILITY, _PERIOD = range(5)
_TOP, _LAG, _DECAY, _BRAKING, _COMMAND = range(5, 15, 2)

_BRAKING_SHARE = 0.5  # the rest of the drive's force is kept for holding a curve
_CREEP_DISTANCE = 0.25  # radii that are always allowed, to squeeze past things or navigate by bumping
_STRAIGHT = 1e-6  # radians


class Governor:
    """The speed governors of a population, one row an animat. Call `configure` before `limit`."""

    def __init__(self, animats: int) -> None:
        self.rows = np.zeros((animats, _COMMAND + 2))
        """Each animat's constants and smoothed command, for kernels that call `limit_speeds` themselves."""

    def configure(self, settings: Sequence[Settings]) -> None:
        weights = np.column_stack([column(settings, body.FORWARD_WEIGHT), column(settings, body.TURN_WEIGHT)])
        ticks = np.array([[ticks_per_decision(row)] for row in settings])
        radii = column(settings, body.RADIUS)
        acceleration = column(settings, body.FORCE) / column(settings, body.MASS)
        self.rows[:, :_COMMAND] = np.column_stack(
            [
                np.zeros((len(settings), 2)),  # the whiskers' layout comes with the next percept
                radii,
                1 - column(settings, body.DROPOUT),
                ticks * TICK,
                column(settings, body.SPEED),
                np.radians(column(settings, body.TURN_RATE)),
                TICK * weights / (1 - weights),  # a decaying command c covers c times this
                weights**ticks,  # the share of a command that is left at the next decision
                _BRAKING_SHARE * acceleration,
                2 * acceleration / radii,  # a disc's angular deceleration by the force at its rim
            ]
        )

    def limit(self, percept: PerceptBatch, due: Bools, requests: Floats) -> None:
        """Slow the due requests that are too fast, in place, keeping their curvature.

        Call it after every decision, since it tracks the smoothed commands.
        """
        limit_speeds(self.rows, percept.angles, percept.ranges, percept.feels, due, requests)


@kernel
def limit_speeds(
    rows: Floats, angles: Floats, ranges: Floats, feels: Bools, due: Bools, requests: Floats
) -> None:
    """The kernel of `Governor.limit`.

    A speed v, held for a period and then withdrawn, moves the body v (period + lag) + v² / (2 braking). That
    distance must be free, as far as the whiskers show. So must the distance that the request covers together
    with what smoothing has left of earlier ones.
    """
    for row in range(len(due)):
        if not due[row]:
            continue
        state = rows[row]
        period, braking = state[_PERIOD], state[_BRAKING + FORWARD]
        direction, speed = (
            math.copysign(1.0, requests[row, FORWARD]),
            abs(_clipped(state, requests, row, FORWARD)),
        )
        if speed > 0:
            delay, coasting = period + state[_LAG + FORWARD], max(direction * _coasting(state, FORWARD), 0.0)
            needed = max(speed * delay + speed**2 / (2 * braking), speed * period + coasting)
            # The range of bearings that the path may cover: its arc, plus the rest of an earlier turn.
            turn, swing = _clipped(state, requests, row, TURN), _coasting(state, TURN)
            bend = turn * (delay - period / 2)
            first, last = min(bend, 0.0) + min(swing, 0.0), max(bend, 0.0) + max(swing, 0.0)
            free = _free_distance(state, angles[row], ranges[row], feels[row], direction, first, last, needed)
            if free < needed:
                steady = braking * (math.sqrt(delay**2 + 2 * free / braking) - delay)
                safe = min(speed, steady, max(free - coasting, 0.0) / period)
                moving = min(max(safe, direction * state[_COMMAND + FORWARD]), speed)
                requests[row, FORWARD], requests[row, TURN] = direction * safe, turn * moving / speed
        for axis in (FORWARD, TURN):
            decay = state[_DECAY + axis]
            state[_COMMAND + axis] = decay * state[_COMMAND + axis] + (1 - decay) * requests[row, axis]


@inlined
def _clipped(state: Floats, requests: Floats, row: int, axis: int) -> float:
    return float(min(max(requests[row, axis], -state[_TOP + axis]), state[_TOP + axis]))


@inlined
def _coasting(state: Floats, axis: int) -> float:
    """How far the body would still go, or turn, if nothing more were requested."""
    command = state[_COMMAND + axis]
    rate = min(abs(command), state[_TOP + axis])
    return math.copysign(abs(command) * state[_LAG + axis] + rate**2 / (2 * state[_BRAKING + axis]), command)


@inlined
def _free_distance(
    state: Floats,
    angles: Floats,
    ranges: Floats,
    feels: Bools,
    direction: float,
    first: float,
    last: float,
    limit: float,
) -> float:
    """How far, up to `limit`, the body can go on any bearing from `first` to `last`.

    `direction` is 1 for forward and -1 for backward. The body must touch nothing that is felt, nor a wall
    that might cross its path just beyond the whiskers' tips. Floor does not count as free where the whiskers
    on either side of the path are more than a body's width apart.
    """
    radius: float = state[_RADIUS]
    creep_limit, free = _CREEP_DISTANCE * radius, limit
    for whisker in range(len(angles)):
        if (ranges[whisker] - radius < free) & feels[whisker]:  # one branch, and seldom taken
            angle = _relative_bearing(angles[whisker], direction)
            off = angle - min(max(angle, first), last)
            ahead, aside = ranges[whisker] * math.cos(off), ranges[whisker] * math.sin(off)
            # Creeping must not add up, step by step, to crossing a ledge.
            creep = min(creep_limit, _distance_to_contact(ahead, aside, radius - creep_limit))
            free = min(free, max(_distance_to_contact(ahead, aside, radius), creep, 0.0))
    if state[_SPACING] == 0:
        _store_whisker_layout(state, angles)
    first_reach = last_reach = 0.0
    whisker, sensed = int(state[_FOREMOST]), 0.0
    for _ in range(len(angles)):  # the foremost whisker is nearly always enough
        angle = _relative_bearing(angles[whisker], direction)
        # 1 - x² / 2 is a quick lower bound on the cosine.
        first_reach = max(first_reach, ranges[whisker] * (1 - (angle - first) ** 2 / 2))
        last_reach = max(last_reach, ranges[whisker] * (1 - (angle - last) ** 2 / 2))
        sensed = state[_RELIABILITY] * min(
            first_reach - radius, last_reach - radius, 2 * radius / state[_SPACING]
        )
        if sensed >= free:
            return free
        whisker = (whisker + 1) % len(angles)
    return min(free, max(sensed, creep_limit))


@kernel
def _store_whisker_layout(state: Floats, angles: Floats) -> None:
    """Store the foremost whisker, and the angle from straight ahead within which both sides have one."""
    left = right = math.pi
    foremost = 0
    for whisker, angle in enumerate(angles):
        left = min(left, angle if angle > _STRAIGHT else math.pi)
        right = min(right, -angle if angle < -_STRAIGHT else math.pi)
        foremost = whisker if abs(angle) < abs(angles[foremost]) else foremost
    state[_FOREMOST], state[_SPACING] = foremost, max(left, right)


@inlined
def _relative_bearing(angle: float, direction: float) -> float:
    """A whisker's angle from the direction of travel."""
    return angle if direction > 0 else angle - math.copysign(math.pi, angle)


@inlined
def _distance_to_contact(ahead: float, aside: float, radius: float) -> float:
    """How far a disc can go straight on before it touches a point at (`ahead`, `aside`), or infinity."""
    return ahead - math.sqrt(radius**2 - aside**2) if ahead > 0 and abs(aside) < radius else math.inf
