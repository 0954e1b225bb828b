"""What every brain is."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Literal, Protocol

from planners.base import Planner
from world.core.arrays import Bools, Floats, Words
from world.core.percepts import TICK, BrainStatus, PerceptBatch
from world.overlays import Overlay
from world.parameters import Parameter, Settings, Value

PERIOD = Parameter("control.period", TICK, "The time between a brain's decisions", "s", TICK, 2, step=TICK)


class BatchBrain(Protocol):
    """The minds of a whole population, one row an animat. Rows never affect each other."""

    done: set[int]
    """The rows that claim to have finished. The simulation judges whether they have."""

    def configure(self, settings: Sequence[Settings]) -> None:
        """Take each row's settings: before the first decision, and again whenever they change."""

    def decide(self, percept: PerceptBatch, due: Bools, requests: Floats) -> None:
        """Write FORWARD and TURN into the rows of `requests` that are `due`. The others keep theirs."""

    def status(self, row: int) -> BrainStatus:
        """What one animat has in mind."""

    def overlay(self, row: int) -> Overlay | None:
        """Its map and route in metres, if it keeps any. This may take milliseconds."""


@dataclass(frozen=True)
class BrainFactory:
    """A brain as users name it."""

    name: str
    parameters: tuple[Parameter[Value], ...]
    build: Callable[[Words], BatchBrain]
    """Makes the brain, given a random stream for each animat."""
    file: Path | None = None
    """The user's own file, if it came from one."""
    needs_window: bool = False
    explores: bool = False
    """Whether its task, where there is no goal, is to explore, even in a scene that asks for no coverage."""
    most_runs: int = 1024
    """How many runs may share one population."""
    planner: Callable[[Any, Settings, int], Planner[Any, Any]] | None = None
    """If the brain plays a game, makes its planner from the rules, the settings and a seed."""
    game_parameters: tuple[Parameter[Value], ...] = ()
    """Those of its game's parameters that it is told, since they only spell out the rules."""
    origin: Literal["own", "python", "withheld", "outside"] = "own"
    """Who decides: animats, a user's code, code that may not be run, or whoever drives a puppet."""
    class_name: str = ""
    """Of a user's code."""
    given: type | None = None
    """That class, if a program handed it in and it has no file."""
    neighbours: tuple[Path, ...] = ()
    """The modules beside its file that it imports."""
    fault: str = ""
    """Why the brain cannot be run, if this only stands in for it."""

    @property
    def is_foreign(self) -> bool:
        """Whether its decisions come from outside animats, and so must be checked, and kept to replay."""
        return self.origin != "own"


def ticks_a_decision(settings: Settings) -> int:
    return round(settings[PERIOD] / TICK)
