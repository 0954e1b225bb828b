"""What a body in the token maze knows of every chamber. Lengths are in body radii, from its centre."""

import math
from typing import NamedTuple

from world.twisty.moves import EXITS

WALL = 10
DOOR_WIDTH = 4.4
THROUGH = 12
"""A body this far out has left by the doorway that it is in."""
DOORWAY_END = 15.5
STAND = 0.0, -4.0
"""Where a token lies."""
ARM = 2.2
"""How near a body must be to drop a token or pick one up."""


class Reach(NamedTuple):
    """A body at the stand puts a token down, or takes the one that lies there."""

    drop: int | None
    take: bool


class Leave(NamedTuple):
    """A body has driven through the doorway that it stands in."""


def bearing(door: float) -> float:
    """Door 0 is due north, and the rest follow clockwise."""
    return math.pi / 2 - door * math.tau / EXITS


def toward(door: float, distance: float) -> tuple[float, float]:
    return distance * math.cos(bearing(door)), distance * math.sin(bearing(door))


def door_at(x: float, y: float) -> int:
    return round((bearing(0) - math.atan2(y, x)) / math.tau * EXITS) % EXITS
