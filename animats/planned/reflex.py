"""The avoidance reflex. It works from this tick's whiskers alone, whatever the map and the plan say."""

import math

from world.arrays import Bools, Floats
from world.kernels import kernel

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
