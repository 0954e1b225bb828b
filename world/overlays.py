"""What a planner believes and intends, as plain data for pictures."""

from dataclasses import dataclass
from enum import IntEnum

from world.arrays import Bytes, Floats


class Mark(IntEnum):
    """What a planner makes of a cell. Frontiers are ranked: the first is the one it wants most."""

    UNKNOWN = 0
    FREE = 1
    WALL = 2
    IRRELEVANT = 3
    UNREACHABLE = 4
    FIRST_FRONTIER = 5
    SECOND_FRONTIER = 6
    LATER_FRONTIER = 7


@dataclass(frozen=True, eq=False)
class Overlay:
    """`marks[row, column]` has row 0 at the bottom, and its lower-left corner at `origin`."""

    marks: Bytes
    resolution: float
    origin: tuple[float, float]
    route: Floats
    """Rows of x, y, from where it stands to its target."""
