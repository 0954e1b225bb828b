"""What every brain is."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Protocol

from planners.explorer import TilePlanner
from world.arrays import Bools, Floats, Words
from world.overlays import Overlay
from world.parameters import Parameter, Settings, Value
from world.percepts import TICK, Percept, Thought
from world.tiles.moves import Action

PERIOD = Parameter("control.period", TICK, "The time between a brain's decisions", "s", TICK, 2, step=TICK)


class Brain(Protocol):
    """The minds of a whole population, one row an animat. Rows never affect each other."""

    done: set[int]
    """The rows that have finished what they set out to do."""

    def configure(self, settings: Sequence[Settings]) -> None:
        """Take each row's settings: before the first decision, and again whenever they change."""

    def decide(self, percept: Percept, due: Bools, requests: Floats) -> None:
        """Write FORWARD and TURN into the rows of `requests` that are `due`. The others keep theirs."""

    def thought(self, row: int) -> Thought:
        """What one animat has in mind."""

    def overlay(self, row: int) -> Overlay | None:
        """Its map and route in metres, if it keeps any. This may take milliseconds."""


class Player(Protocol):
    """A brain that plays a game with its body."""

    commits: dict[int, Action]
    """By row, the actions that bodies have completed. The referee takes them out."""


@dataclass(frozen=True)
class BrainKind:
    """A brain as users name it."""

    name: str
    parameters: tuple[Parameter[Value], ...]
    build: Callable[[Words], Brain]
    """Makes the brain, given a random stream for each animat."""
    file: Path | None = None
    """The user's own file, if it came from one."""
    needs_window: bool = False
    most_runs: int = 1024
    """How many runs may share one population."""
    planner: Callable[[Settings], TilePlanner] | None = None
    """Makes the planner alone, if the brain plays a game."""
