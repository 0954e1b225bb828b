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

    def commit(self, deed: Any, x: float, y: float, /) -> Terrain | None:
        """Take what the body at x, y has done. Returns a terrain if it must be set down there, at `pose`."""

    def pose(self) -> Pose:
        """Where the game has its player."""

    def props(self) -> tuple[Prop, ...]:
        """What lies about now. It is the same object until something changes."""

    def graph(self) -> Graph | None:
        """The true maze, if the game has one that the terrain does not show."""
