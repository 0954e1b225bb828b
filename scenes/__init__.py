"""The Python interface: load a scene, and run, step, record, compare or tune it. See docs/python.md.

Each name is imported when it is first used, so that the command starts quickly.
"""

from importlib import import_module
from importlib.util import find_spec
from pathlib import Path
from typing import TYPE_CHECKING


def _check_packages() -> None:
    """Name a user's module that hides one of our packages, which would otherwise fail far from its cause."""
    for name in ("world", "planners", "animats"):
        found = find_spec(name)
        if found and found.origin and Path(found.origin).parts[:-2] != Path(__file__).parts[:-2]:
            raise ImportError(f"{found.origin} hides the package '{name}', which animats needs; rename it")


_check_packages()

_HOMES = {
    "animats.custom.base": "Body Brain Percept Percepts Player PopulationBrain parameter",
    "animats.custom.errors": "BrainError",
    "scenes.api": "build load run watch",
    "scenes.conformance": "check_brain",
    "scenes.simulation.episode": "Episode",
    "scenes.experiments": "Comparison Tuning compare tune",
    "scenes.recorded": "RecordedRun load_arrays open_recording record",
    "scenes.definition.scene": "Scene",
    "world.core.errors": "UserError",
}

if TYPE_CHECKING:
    from animats.custom.base import Body, Brain, Percept, Percepts, Player, PopulationBrain, parameter
    from animats.custom.errors import BrainError
    from scenes.api import build, load, run, watch
    from scenes.conformance import check_brain
    from scenes.definition.scene import Scene
    from scenes.experiments import Comparison, Tuning, compare, tune
    from scenes.recorded import RecordedRun, load_arrays, open_recording, record
    from scenes.simulation.episode import Episode
    from world.core.errors import UserError

__all__ = [
    "Body",
    "Brain",
    "BrainError",
    "Comparison",
    "Episode",
    "Percept",
    "Percepts",
    "Player",
    "PopulationBrain",
    "RecordedRun",
    "Scene",
    "Tuning",
    "UserError",
    "build",
    "check_brain",
    "compare",
    "load",
    "load_arrays",
    "open_recording",
    "parameter",
    "record",
    "run",
    "tune",
    "watch",
]


def __getattr__(name: str) -> object:
    for module, names in _HOMES.items():
        if name in names.split():
            return getattr(import_module(module), name)
    raise AttributeError(f"module 'scenes' has no attribute '{name}'")


def __dir__() -> list[str]:
    return __all__
