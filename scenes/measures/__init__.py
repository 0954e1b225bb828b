"""Measures, which alone may read the true world. Each is one class, listed here."""

from collections.abc import Callable
from typing import Protocol

from animats.population import Population
from scenes.measures.coverage import Coverage
from scenes.measures.following import Following
from scenes.measures.map_accuracy import MapAccuracy
from scenes.measures.motion import Collisions, Distance, Jerk
from scenes.measures.spin import LongestSpin
from world.physics.bodies import Bodies


class Measure(Protocol):
    def update(self) -> None:
        """Take in the tick that the bodies have just made."""

    def value(self, animats: slice, ticks: int) -> float | None:
        """The measure for the run that has these rows, after this many ticks."""


MEASURES: dict[str, Callable[[Bodies, Population], Measure]] = {
    "distance": Distance,
    "collisions": Collisions,
    "following": Following,
    "longest_spin_deg": LongestSpin,
    "jerk": Jerk,
    "coverage": Coverage,
    "map_accuracy": MapAccuracy,
}
COSTLY = ("coverage", "map_accuracy")
"""These keep megabytes for each run, so they are measured only where a scene lists them."""
ALWAYS_MEASURED = ("distance", "collisions")
