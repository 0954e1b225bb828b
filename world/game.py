"""What every discrete game is."""

from typing import Any, Literal, Protocol, TypeVar

from world.geometry.placement import Placement
from world.geometry.terrain import Terrain
from world.overlays import Graph, Prop

Outcome = Literal["goal", "done", "blocked", "dead", "timeout", "interrupted"]

Cue = TypeVar("Cue", covariant=True)
Move = TypeVar("Move", contravariant=True)


class Game(Protocol[Cue, Move]):
    """One play of a game. Its player is shown `rules` once, then `percept` each turn, and nothing else."""

    actions: int
    score: float

    @property
    def rules(self) -> object:
        """Plain, frozen data."""

    @property
    def percept(self) -> Cue: ...

    @property
    def outcome(self) -> Outcome | None:
        """None until the game is over."""

    def act(self, action: Move, /) -> None: ...


Pose = tuple[float, float, float]
"""x, y and heading."""


class Embodiment(Protocol):
    """It stands between a body and its game, which stays the referee."""

    placement: Placement

    def action_for(self, completed_action: Any, x: float, y: float, /) -> object:
        """The game's action that a body at x, y has completed, or None if the deed is only part of one."""

    def follow(self, action: Any, /) -> Terrain | None:
        """The game has taken an action. Returns a terrain if the body must be set down there, at `pose`."""

    def pose(self) -> Pose:
        """Where the game has its player."""

    def props(self) -> tuple[Prop, ...]:
        """What lies about now. It is the same object until something changes."""

    def graph(self) -> Graph | None:
        """The true maze, if the game has one that the terrain does not show."""
