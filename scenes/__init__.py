"""The Python interface: load a scene, and run, step, record, compare or tune it. See docs/python.md.

Each name is imported when it is first used, so that the command starts quickly.
"""

from importlib import import_module
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from animats.custom.base import Body, Brain, Percept, Percepts, Player, PopulationBrain, parameter
    from animats.custom.blame import BrainError
    from scenes.episode import Episode
    from world.errors import UserError

_HOMES = {
    "animats.custom.base": ("Body", "Brain", "Percept", "Percepts", "Player", "PopulationBrain", "parameter"),
    "animats.custom.blame": ("BrainError",),
    "scenes.episode": ("Episode",),
    "world.errors": ("UserError",),
}
__all__ = [
    "Body",
    "Brain",
    "BrainError",
    "Episode",
    "Percept",
    "Percepts",
    "Player",
    "PopulationBrain",
    "UserError",
    "parameter",
]


def __getattr__(name: str) -> object:
    for module, names in _HOMES.items():
        if name in names:
            return getattr(import_module(module), name)
    raise AttributeError(f"module 'scenes' has no attribute '{name}'")


def __dir__() -> list[str]:
    return __all__
