"""What every planner of a discrete game is."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Generic, Protocol, TypeVar

from world.overlays import Overlay
from world.parameters import Parameter, Settings, Value

Cue = TypeVar("Cue", contravariant=True)
Move = TypeVar("Move", covariant=True)
Rules = TypeVar("Rules")
Built = TypeVar("Built", covariant=True)


class Planner(Protocol[Cue, Move]):
    """It plays one game, and does not know whether it has a body."""

    @property
    def reason(self) -> str:
        """One line on why it chose its last action."""

    def decide(self, percept: Cue, /) -> Move:
        """The next action, which must be carried out before the next call."""

    def idle(self, interrupted: Callable[[], bool], /) -> None:
        """Work ahead until nothing is left to do or `interrupted()` is true. No action may depend on it."""

    def overlay(self) -> Overlay:
        """What it believes and intends. This may take milliseconds, and changes no action."""


@dataclass(frozen=True)
class PlannerKind(Generic[Rules, Built]):
    """A planner as users name it."""

    about: str
    parameters: tuple[Parameter[Value], ...]
    build: Callable[[Rules, Settings, int], Built]
    """Takes the game's rules, settings from which it reads only its own `parameters`, and a random seed."""
