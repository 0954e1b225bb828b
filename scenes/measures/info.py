"""The description of a measure, for statistics and reports."""

import math
from typing import Literal, NamedTuple

HIGHER, LOWER, NEITHER = 1, -1, 0


class MeasureInfo(NamedTuple):
    """A measure's better direction (HIGHER, LOWER or NEITHER), description, range in a run and type."""

    better: int
    about: str
    low: float = -math.inf
    high: float = math.inf
    kind: Literal["real", "count", "share", "yes_or_no"] = "real"
