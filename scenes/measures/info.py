"""The description of a measure, for statistics and reports."""

import math
from typing import Literal, NamedTuple

HIGHER, LOWER, NEITHER = 1, -1, 0


class MeasureInfo(NamedTuple):
    """Which way a measure is better, what it says, and the range of its value in one run."""

    better: int
    about: str
    low: float = -math.inf
    high: float = math.inf
    kind: Literal["real", "count", "share", "yes_or_no"] = "real"
