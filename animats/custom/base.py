"""What users derive their brains from, and what those are given."""

import math
from abc import ABC, abstractmethod
from collections import namedtuple
from collections.abc import Callable, Sequence
from typing import TYPE_CHECKING, Any, ClassVar, NamedTuple, TypeVar, cast

import numpy as np
from numpy.typing import ArrayLike

from animats.sensors import sensed_channels
from world.core.arrays import Bools
from world.overlays import Overlay
from world.parameters import Parameter

Number = TypeVar("Number", bool, int, float, str)


def parameter(
    default: Number,
    low: float = -math.inf,
    high: float = math.inf,
    help: str = "",
    *,
    unit: str = "",
    choices: Sequence[str] = (),
    live: bool = True,
) -> Number:
    """Declare a class attribute that `--set`, the sliders, `compare` and `tune` can change.

    A number needs its range, and text its choices. Each instance finds the present value under the same name.
    """
    return cast(Number, Parameter("", default, help, unit, low, high, choices=tuple(choices), live=live))


class Body(NamedTuple):
    """What a brain knows of its body, in metres, seconds and radians."""

    radius: float
    speed: float
    turn_rate: float
    period: float
    """The time from one decision to the next."""


_CHANNELS = [channel.name for channel in sensed_channels()]


class Percept(namedtuple("Percept", [*_CHANNELS, "goal", "tick"])):  # type: ignore[misc]
    """What one animat senses: a named tuple with a field for each channel of each sensor.

    `angles`, `ranges` and `feels` are tuples with an item for each whisker. `bumped`, `x`, `y` and `heading`
    are single values. `goal` is x, y and radius of a disc within the goal, or None, and `tick` is the time.
    """

    __slots__ = ()

    if TYPE_CHECKING:

        def __getattr__(self, channel: str) -> Any: ...

    def nearest(self, start_deg: float = -180, end_deg: float = 180) -> float:
        """The distance to the nearest thing felt between two bearings, left being positive, or infinity."""
        start, end = math.radians(start_deg) - 1e-9, math.radians(end_deg) + 1e-9
        nearest = math.inf
        for angle, distance, feels in zip(self.angles, self.ranges, self.feels, strict=True):
            if feels and start <= angle <= end and distance < nearest:
                nearest = distance
        return nearest


class Percepts(namedtuple("Percepts", [*_CHANNELS, "goal", "tick", "due"])):  # type: ignore[misc]
    """What many animats sense: the fields of `Percept` as arrays, one row an animat.

    A row with fewer whiskers is padded with some of no length, and `goal` is zeros where there is none.
    `due` marks the rows that decide now. The commands of the others are ignored.
    """

    __slots__ = ()

    if TYPE_CHECKING:

        def __getattr__(self, channel: str) -> Any: ...


class UserBrain:
    """What the three kinds have in common. Each is made with no arguments, and used for one run."""

    reason: str = ""
    """Set it to have the viewer and recordings say why."""

    def start(self) -> None:
        """Called before the first decision, once the parameters and the other attributes are there."""


class Brain(UserBrain, ABC):
    """The brain of one animat in a free-form world."""

    body: Body
    random: np.random.Generator
    """Draw only from this, and a seed will always give the same run."""
    done: bool = False
    """Set it to end the run."""

    @abstractmethod
    def decide(self, percept: Percept) -> tuple[float, float]:
        """The forward speed in m/s, and the rate of turn in radians a second, anticlockwise."""


class PopulationBrain(UserBrain, ABC):
    """The brains of many animats at once. Each parameter, and each field of `body`, is an array by row.

    Rows may belong to different runs, so they must not affect each other.
    """

    body: Body
    randoms: list[np.random.Generator]
    done: Bools

    @abstractmethod
    def decide(self, percepts: Percepts) -> ArrayLike:
        """A row of forward speed and rate of turn for each animat."""


class Player(UserBrain, ABC):
    """The player of a discrete game. It need not know whether it has a body."""

    games: ClassVar[tuple[str, ...]] = ()
    """The games that it plays. If there are none, it may be tried in any."""
    rules: Any
    random: np.random.Generator

    @abstractmethod
    def decide(self, percept: Any) -> object:
        """The next action, or its name."""

    def idle(self, interrupted: Callable[[], bool]) -> None:
        """Work ahead until `interrupted()` is true. No action may depend on how far this gets."""

    def overlay(self) -> Overlay:
        """What to draw over the world. In a tile game it is in tiles, with the start at (0, 0)."""
        return Overlay()
