"""The geometry of the token maze's chamber, which a body may know.

Lengths are in body radii, from the centre.
"""

import math
from typing import NamedTuple

from world.twisty.moves import EXITS

WALL = 10
"""The distance to each wall."""
DOOR_WIDTH = 4.4
EXIT_DISTANCE = 12
"""A body this far out has left by the doorway that it is in."""
DOORWAY_END = 15.5
TOKEN_SPOT = 0.0, -4.0
"""Where a token lies."""
TOKEN_REACH = 2.2
"""How near a body must be to drop a token or pick one up."""


class HandleToken(NamedTuple):
    """The event that a body at `TOKEN_SPOT` has put a token down, or taken the one that lies there."""

    drop: int | None
    take: bool


class LeaveRoom(NamedTuple):
    """The event that a body has driven through the doorway that it stands in."""


def bearing(door: float) -> float:
    """A door's direction in radians. Door 0 is due north, and the rest follow clockwise."""
    return math.pi / 2 - door * math.tau / EXITS


def toward(door: float, distance: float) -> tuple[float, float]:
    """The point at a distance from the centre, in a door's direction."""
    return distance * math.cos(bearing(door)), distance * math.sin(bearing(door))


def door_at(x: float, y: float) -> int:
    """The door whose direction is nearest to that of a point."""
    return round((bearing(0) - math.atan2(y, x)) / math.tau * EXITS) % EXITS
