"""The speed governor, which keeps a brain from driving faster than it can stop within what it senses.

It knows only what a brain knows: the whiskers' readings, the body's parameters and its own past requests.
"""

import math
from collections.abc import Sequence

import numpy as np

from animats import body
from animats.body.smoothing import FORWARD_WEIGHT, TURN_WEIGHT
from animats.brains.base import ticks_a_decision
from world.core.arrays import Bools, Floats
from world.core.kernels import inlined, kernel
from world.core.percepts import FORWARD, TICK, TURN, PerceptBatch
from world.parameters import Settings, column

# The columns of an animat's row. Those in pairs are for FORWARD and TURN.
_FOREMOST, _SPACING, _RADIUS, _TRUST, _PERIOD = range(5)
_TOP, _LAG, _MEMORY, _BRAKING, _COMMAND = range(5, 15, 2)

_BRAKING_SHARE = 0.5  # the rest of the drive's force is kept for holding a curve
_LEAST_ROOM = 0.25  # radii that it may always creep, to squeeze past things or to feel its way by bumping
_STRAIGHT = 1e-6  # radians


class Governor:
    """The speed governors of a population, one row an animat."""

    def __init__(self, animats: int) -> None:
        self.rows = np.zeros((animats, _COMMAND + 2))
        """For kernels that call `limit_speeds` themselves."""

    def configure(self, settings: Sequence[Settings]) -> None:
        weights = np.column_stack([column(settings, FORWARD_WEIGHT), column(settings, TURN_WEIGHT)])
        ticks = np.array([[ticks_a_decision(row)] for row in settings])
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
                TICK * weights / (1 - weights),  # a command c that is left to die away drives c times this
                weights**ticks,  # the share of a command that is left at the next decision
                _BRAKING_SHARE * acceleration,
                2 * acceleration / radii,  # of a disc's turning, by that force at its rim
            ]
        )

    def limit(self, percept: PerceptBatch, due: Bools, requests: Floats) -> None:
        """Slow the new requests that are too fast, keeping their curves. Call it after every decision."""
        limit_speeds(self.rows, percept.angles, percept.ranges, percept.feels, due, requests)


@kernel
def limit_speeds(
    rows: Floats, angles: Floats, ranges: Floats, feels: Bools, due: Bools, requests: Floats
) -> None:
    """A speed v, held for a period and then withdrawn, takes the body v (period + lag) + v² / (2 braking).

    That must fit in the room that the whiskers show. So must the request and what is left of earlier ones.
    """
    for row in range(len(due)):
        if not due[row]:
            continue
        own = rows[row]
        period, braking = own[_PERIOD], own[_BRAKING + FORWARD]
        way, speed = math.copysign(1.0, requests[row, FORWARD]), abs(_clipped(own, requests, row, FORWARD))
        if speed > 0:
            delay, coasting = period + own[_LAG + FORWARD], max(way * _coasting(own, FORWARD), 0.0)
            needed = max(speed * delay + speed**2 / (2 * braking), speed * period + coasting)
            # The bearings that its path may take: along the arc, and as far as an earlier turn swings it.
            turn, swing = _clipped(own, requests, row, TURN), _coasting(own, TURN)
            bend = turn * (delay - period / 2)
            first, last = min(bend, 0.0) + min(swing, 0.0), max(bend, 0.0) + max(swing, 0.0)
            room = _room(own, angles[row], ranges[row], feels[row], way, first, last, needed)
            if room < needed:
                steady = braking * (math.sqrt(delay**2 + 2 * room / braking) - delay)
                safe = min(speed, steady, max(room - coasting, 0.0) / period)
                moving = min(max(safe, way * own[_COMMAND + FORWARD]), speed)
                requests[row, FORWARD], requests[row, TURN] = way * safe, turn * moving / speed
        for axis in (FORWARD, TURN):
            memory = own[_MEMORY + axis]
            own[_COMMAND + axis] = memory * own[_COMMAND + axis] + (1 - memory) * requests[row, axis]


@inlined
def _clipped(own: Floats, requests: Floats, row: int, axis: int) -> float:
    return float(min(max(requests[row, axis], -own[_TOP + axis]), own[_TOP + axis]))


@inlined
def _coasting(own: Floats, axis: int) -> float:
    """How far the body would still go, or turn, if nothing more were requested."""
    command = own[_COMMAND + axis]
    rate = min(abs(command), own[_TOP + axis])
    return math.copysign(abs(command) * own[_LAG + axis] + rate**2 / (2 * own[_BRAKING + axis]), command)


@inlined
def _room(
    own: Floats,
    angles: Floats,
    ranges: Floats,
    feels: Bools,
    way: float,
    first: float,
    last: float,
    most: float,
) -> float:
    """How far, up to `most`, the body can go on any bearing from `first` to `last`. `way` is -1 for backward.

    It must touch nothing that is felt, nor a wall across its way just beyond the whiskers' tips. Nor does
    it count on floor so far off that the whiskers on either side of its way are a body's width apart.
    """
    radius: float = own[_RADIUS]
    least, room = _LEAST_ROOM * radius, most
    for whisker in range(len(angles)):
        if feels[whisker] and ranges[whisker] - radius < room:
            angle = _from_way(angles[whisker], way)
            off = angle - min(max(angle, first), last)
            on, aside = ranges[whisker] * math.cos(off), ranges[whisker] * math.sin(off)
            # Creeping must not add up, step by step, to crossing a ledge.
            creep = min(least, _until_contact(on, aside, radius - least))
            room = min(room, max(_until_contact(on, aside, radius), creep, 0.0))
    if own[_SPACING] == 0:
        _note_layout(own, angles)
    first_sight = last_sight = 0.0
    whisker, sensed = int(own[_FOREMOST]), 0.0
    for _ in range(len(angles)):  # the foremost whisker is nearly always enough
        angle = _from_way(angles[whisker], way)
        # 1 - x² / 2 is a quick lower bound on the cosine.
        first_sight = max(first_sight, ranges[whisker] * (1 - (angle - first) ** 2 / 2))
        last_sight = max(last_sight, ranges[whisker] * (1 - (angle - last) ** 2 / 2))
        sensed = own[_TRUST] * min(first_sight - radius, last_sight - radius, 2 * radius / own[_SPACING])
        if sensed >= room:
            return room
        whisker = (whisker + 1) % len(angles)
    return min(room, max(sensed, least))


@kernel
def _note_layout(own: Floats, angles: Floats) -> None:
    """Find the foremost whisker, and the angle from straight ahead within which both sides have one."""
    left = right = math.pi
    foremost = 0
    for whisker, angle in enumerate(angles):
        left = min(left, angle if angle > _STRAIGHT else math.pi)
        right = min(right, -angle if angle < -_STRAIGHT else math.pi)
        foremost = whisker if abs(angle) < abs(angles[foremost]) else foremost
    own[_FOREMOST], own[_SPACING] = foremost, max(left, right)


@inlined
def _from_way(angle: float, way: float) -> float:
    return angle if way > 0 else angle - math.copysign(math.pi, angle)


@inlined
def _until_contact(on: float, aside: float, radius: float) -> float:
    """How far a disc can go before it touches a point that lies so far on, and so far aside."""
    return on - math.sqrt(radius**2 - aside**2) if on > 0 and abs(aside) < radius else math.inf
