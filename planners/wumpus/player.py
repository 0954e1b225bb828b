"""What the players of these games share: they keep a notebook, grab what they find, and follow plans."""

from abc import ABC, abstractmethod
from collections.abc import Callable
from functools import partial
from typing import NamedTuple

from planners.explorer.search import ActionCosts, Route
from planners.wumpus import reasons
from planners.wumpus.drawing import Odds, draw, tiles_shown
from planners.wumpus.notebook import Notebook
from planners.wumpus.sheet import Tiles
from world.overlays import Overlay
from world.tiles.moves import Action, TilePercept
from world.tiles.rules import TileRules


class Plan(NamedTuple):
    route: Route
    explain: Callable[[], str]
    """Words cost time, and in a tournament nobody reads them."""


class CavePlayer(ABC):
    """It plays one game. Each action that `decide` returns must be carried out before the next call."""

    def __init__(self, rules: TileRules) -> None:
        self.notebook = Notebook(rules)
        self._prices = ActionCosts.of(rules.costs)
        self._plan = Plan(Route(), str)

    @property
    def reason(self) -> str:
        return self._plan.explain()

    @property
    def route(self) -> Route:
        """The actions that it means to take after the latest one, unless it learns something."""
        return self._plan.route

    def decide(self, percept: TilePercept) -> Action:
        news = self.notebook.observe(percept)
        if percept.item:
            self._plan = Plan(Route([Action.GRAB]), partial(reasons.grabbing, self.notebook))
        elif news or not self._plan.route:
            self._plan = self._next_plan()
        self.notebook.last_action = action = self._plan.route.popleft()
        return action

    def idle(self, interrupted: Callable[[], bool]) -> None:  # noqa: B027
        """Nothing can be done before the next percept."""

    def overlay(self) -> Overlay:
        """In tiles, x east and y north, with the centre of the start at (0, 0)."""
        return draw(self.notebook, self.route, self._odds(tiles_shown(self.notebook)))

    @abstractmethod
    def _next_plan(self) -> Plan:
        """With at least one action."""

    @abstractmethod
    def _odds(self, shown: Tiles) -> Odds: ...
