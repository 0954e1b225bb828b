"""Measures, which alone may read the true world. Each is one class, listed here."""

from scenes.measures import efficiency
from scenes.measures.base import Measure
from scenes.measures.coverage import Coverage
from scenes.measures.following import Following
from scenes.measures.map_accuracy import MapAccuracy
from scenes.measures.motion import Collisions, Distance, Jerk
from scenes.measures.spin import LongestSpin
from scenes.measures.wall_followed import WallFollowed

MEASURES: dict[str, type[Measure]] = {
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
MEASURE_INFO = {name: kind.info for name, kind in MEASURES.items()} | {PATH_EFFICIENCY: efficiency.INFO}
MEASURE_NAMES = tuple(MEASURE_INFO)
COSTLY = tuple(name for name, kind in MEASURES.items() if kind.costly)
DEFAULT_MEASURES = ("following", "longest_spin_deg", "jerk", PATH_EFFICIENCY)
ALWAYS_MEASURED = ("distance", "collisions")
