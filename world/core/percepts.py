"""What passes between a body and its brain."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from enum import IntEnum
from typing import TYPE_CHECKING, Any

from numpy.typing import NDArray

from world.core.arrays import Floats

TICK = 0.1
"""Simulated seconds between one percept and the next."""

FORWARD, TURN = range(2)
"""The columns of a command: metres a second, and radians a second anticlockwise."""


class Touch(IntEnum):
    """What a whisker really touches. The viewer shows it; a brain learns only that there is something."""

    NOTHING = 0
    WALL = 1
    LEDGE = 2
    ANIMAT = 3
    CRATE = 4


class PerceptBatch:
    """All that the brains of a population know, one row an animat. The arrays are reused each tick.

    Each sensed channel of each sensor is an attribute, such as `ranges`, `bumped` or `x`.
    """

    def __init__(
        self, readings: Mapping[str, NDArray[Any]], goals: Floats, game_percepts: list[object]
    ) -> None:
        vars(self).update(readings)
        self.goals = goals
        """x, y and radius of a disc within the goal, or zeros if there is none."""
        self.game_percepts = game_percepts
        """What the game tells each player, in a scene that has one."""

    if TYPE_CHECKING:

        def __getattr__(self, channel: str) -> NDArray[Any]: ...


@dataclass(frozen=True)
class Gauge:
    """A quantity on its way to a limit."""

    name: str
    value: float
    limit: float


@dataclass(frozen=True)
class BrainStatus:
    """What a brain has in mind, as plain data for the viewer."""

    rules: tuple[str, ...] = ()
    firing: int = -1
    """The position in `rules` of the one that fired last, or -1."""
    memory: dict[str, float | bool | None] = field(default_factory=dict)
    gauges: tuple[Gauge, ...] = ()
    heading: str = "Rules: the first match fires"
    """What the viewer writes above `rules`. A planner lists its modes there."""
    reason: str = ""
    """Why a game's planner chose its last action."""
    values: dict[str, float] = field(default_factory=dict)
    """What a planner expects from each action that it could take."""
