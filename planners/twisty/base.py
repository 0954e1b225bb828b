"""The base class of the token maze's planners."""

from abc import ABC, abstractmethod
from collections.abc import Callable

from world.overlays import Overlay
from world.twisty.moves import BelievedMap, TwistyMove, TwistyPercept


class TwistyPlanner(ABC):
    """A `Planner` for the token maze, which may keep a map of it."""

    @abstractmethod
    def decide(self, percept: TwistyPercept, /) -> TwistyMove: ...

    @property
    @abstractmethod
    def reason(self) -> str: ...

    def believed_map(self) -> BelievedMap | None:
        """The map as of the last percept, or None if it keeps none."""
        return None

    def idle(self, interrupted: Callable[[], bool], /) -> None:  # noqa: B027
        """There is nothing to work out before the next percept."""

    def overlay(self) -> Overlay:
        believed = self.believed_map()
        return Overlay(graph=believed.graph() if believed else None)
