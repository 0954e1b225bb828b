"""The explorers by name, with their parameters."""

from collections.abc import Callable
from dataclasses import dataclass, replace

from planners.explorer.gunnar import Gunnar
from planners.explorer.planner import TilePlanner
from planners.explorer.search import Prices
from planners.explorer.strategy import Strategy
from planners.explorer.sweeper import Sweeper
from world.parameters import Parameter, Settings, Value
from world.tiles.moves import Costs

RIGHT_RULE = Parameter(
    "explore.right_rule", True, "After a move, try an unknown tile to the right first", live=False
)
PRIORITIES = Parameter("explore.priorities", True, "Finish the smallest unknown area first", live=False)
PRUNING = Parameter("explore.pruning", True, "Leave finished dead ends out of searches", live=False)


@dataclass(frozen=True)
class TilePlannerKind:
    about: str
    parameters: tuple[Parameter[Value], ...]
    strategy: Callable[[Prices, Settings], Strategy]

    def build(self, settings: Settings, costs: Costs | None = None) -> TilePlanner:
        """A planner for one game. Unless it is told the game's costs, it reads them from `settings`."""
        settings = Settings({own.key: own.default for own in self.parameters}) | settings.chosen
        prices = Prices.of(costs or Costs.of(settings))
        return TilePlanner(self.strategy(prices, settings), prices, settings[PRUNING])


def _sweeper(prices: Prices, _: Settings) -> Strategy:
    return Sweeper(prices)


def _gunnar(prices: Prices, settings: Settings) -> Strategy:
    return Gunnar(prices, settings[RIGHT_RULE], settings[PRIORITIES])


TILE_PLANNERS = {
    "explorer": TilePlannerKind(
        "Maps the world, sweeping up what would be costly to come back to", (PRUNING,), _sweeper
    ),
    "gunnar": TilePlannerKind(
        "Erik Sigra's explorer: nearest unknown tile, right-rule and priorities",
        (RIGHT_RULE, PRIORITIES, PRUNING),
        _gunnar,
    ),
    "nearest": TilePlannerKind(
        "Always explores the nearest unknown tile",
        (replace(RIGHT_RULE, default=False), replace(PRIORITIES, default=False), PRUNING),
        _gunnar,
    ),
}
