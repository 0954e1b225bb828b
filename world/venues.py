"""A game as a place for a body."""

from typing import Any, Protocol

from world.overlays import Graph, Prop
from world.placement import Placement
from world.terrain import Terrain

Pose = tuple[float, float, float]
"""x, y and heading."""


class Venue(Protocol):
    """It stands between a body and its game, which stays the referee."""

    placement: Placement

    def action_for(self, deed: Any, x: float, y: float, /) -> object:
        """The game's action that a body at x, y has completed, or None if the deed is only part of one."""

    def follow(self, action: Any, /) -> Terrain | None:
        """The game has taken an action. Returns a terrain if the body must be set down there, at `pose`."""

    def pose(self) -> Pose:
        """Where the game has its player."""

    def props(self) -> tuple[Prop, ...]:
        """What lies about now. It is the same object until something changes."""

    def graph(self) -> Graph | None:
        """The true maze, if the game has one that the terrain does not show."""
