"""Measures, which alone may read the true world. Each is one class, listed here."""

from collections.abc import Callable

from animats.population import Population
from scenes.measures.coverage import Coverage
from scenes.measures.following import Following
from scenes.measures.map_accuracy import MapAccuracy
from scenes.measures.measure import Measure
from scenes.measures.motion import Collisions, Distance, Jerk
from scenes.measures.spin import LongestSpin
from scenes.measures.wall_followed import WallFollowed
from world.physics.bodies import Bodies

MEASURES: dict[str, Callable[[Bodies, Population], Measure]] = {
    "distance": Distance,
    "collisions": Collisions,
    "following": Following,
    "wall_followed": WallFollowed,
    "longest_spin_deg": LongestSpin,
    "jerk": Jerk,
    "coverage": Coverage,
    "map_accuracy": MapAccuracy,
}
PATH_EFFICIENCY = "path_efficiency"
"""It is worked out when a run ends, and only in a scene with a goal."""
MEASURE_NAMES = (*MEASURES, PATH_EFFICIENCY)
USUAL_MEASURES = ("following", "longest_spin_deg", "jerk", PATH_EFFICIENCY)
COSTLY = ("coverage", "map_accuracy")
"""These keep megabytes for each run, so they are measured only where a scene lists them."""
ALWAYS_MEASURED = ("distance", "collisions")
