"""What a measure says, for reports and verdicts."""

from typing import NamedTuple

HIGHER, LOWER, NEITHER = 1, -1, 0


class Meaning(NamedTuple):
    better: int
    about: str
