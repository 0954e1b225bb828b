"""The interfaces of a discrete game and of its layout for a body, and the loop that plays one."""

from collections.abc import Callable, Iterator
from typing import Any, Literal, Protocol, TypeVar

from world.geometry.placement import Placement
from world.geometry.terrain import Terrain
from world.overlays import Graph, Prop

Outcome = Literal["goal", "done", "blocked", "dead", "timeout", "interrupted"]
Pose = tuple[float, float, float]
"""x, y and heading."""

GamePercept = TypeVar("GamePercept", covariant=True)
Move = TypeVar("Move", contravariant=True)


class Game(Protocol[GamePercept, Move]):
    """One play of a game. Its player is shown `rules` once, then `percept` each turn, and nothing else."""

    actions: int
    """How many it has taken."""
    score: float

    @property
    def rules(self) -> object:
        """What the player may know beforehand, as plain, frozen data."""

    @property
    def percept(self) -> GamePercept:
        """What the player senses now."""

    @property
    def outcome(self) -> Outcome | None:
        """None until the game is over."""

    def act(self, action: Move, /) -> None:
        """Take a legal action."""


class Embodiment(Protocol):
    """A game laid out in metres, for a body to play and for pictures to show. It decides no rules."""

    placement: Placement

    def action_for(self, completed_action: Any, x: float, y: float, /) -> object:
        """The game's action for what an executor has completed at x, y, or None if it is only part of one."""

    def follow(self, action: Any, /) -> Terrain | None:
        """Catch up with the game's latest action. Returns a terrain if the body moves to it, at `pose`."""

    def pose(self) -> Pose:
        """Where the game has its player."""

    def props(self) -> tuple[Prop, ...]:
        """The things in the game's world now. It is the same object until something changes."""

    def graph(self) -> Graph | None:
        """The true maze, if the game has one that the terrain does not show."""


def play_turns(game: Game[Any, Any], decide: Callable[[Any], object], limit: int) -> Iterator[object]:
    """Play without a body until the game is over or has taken `limit` actions. Yields each once taken."""
    while not game.outcome and game.actions < limit:
        action = decide(game.percept)
        game.act(action)
        yield action
