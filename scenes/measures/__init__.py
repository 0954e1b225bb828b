"""Measures, which alone may read the true world. Each is one class, listed here."""

from collections.abc import Callable
from typing import Protocol

from scenes.measures.following import Following
from scenes.measures.motion import Collisions, Distance, Jerk
from scenes.measures.spin import LongestSpin
from world.physics.bodies import Bodies


class Measure(Protocol):
    def update(self) -> None:
        """Take in the tick that the bodies have just made."""

    def value(self, animats: slice, ticks: int) -> float:
        """The measure for the run that has these rows, after this many ticks."""


MEASURES: dict[str, Callable[[Bodies], Measure]] = {
    "distance": Distance,
    "collisions": Collisions,
    "following": Following,
    "longest_spin_deg": LongestSpin,
    "jerk": Jerk,
}
ALWAYS_MEASURED = ("distance", "collisions")
