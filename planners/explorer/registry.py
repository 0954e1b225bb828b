"""The explorers' factories by name, and their parameters."""

from dataclasses import replace

from planners.base import PlannerFactory
from planners.explorer.nearest_frontier import NearestFrontier
from planners.explorer.planner import TilePlanner
from planners.explorer.search import ActionCosts
from planners.explorer.weighted_frontier import WeightedFrontier
from world.parameters import Parameter, Settings
from world.tiles.moves import Costs
from world.tiles.rules import TileRules

RIGHT_RULE = Parameter(
    "explore.right_rule", True, "After a move, try an unknown tile to the right first", live=False
)
PRIORITIES = Parameter("explore.priorities", True, "Finish the smallest unknown area first", live=False)
PRUNING = Parameter("explore.pruning", True, "Leave finished dead ends out of searches", live=False)


class ExplorerFactory(PlannerFactory[TileRules, TilePlanner]):
    """A `PlannerFactory` for the plain tile game, whose rules are only costs and so follow from settings."""

    def build(
        self, rules: TileRules | Settings, settings: Settings | None = None, seed: int = 0
    ) -> TilePlanner:
        """A planner for one game. `build(settings)` takes the rules from the settings."""
        if isinstance(rules, Settings):
            return super().build(TileRules(Costs.of(rules)), rules, seed)
        return super().build(rules, settings or Settings(), seed)


def _weighted(rules: TileRules, settings: Settings, _seed: int) -> TilePlanner:
    costs = ActionCosts.of(rules.costs)
    return TilePlanner(WeightedFrontier(costs), costs, settings[PRUNING])


def _nearest(rules: TileRules, settings: Settings, _seed: int) -> TilePlanner:
    costs = ActionCosts.of(rules.costs)
    strategy = NearestFrontier(costs, settings[RIGHT_RULE], settings[PRIORITIES])
    return TilePlanner(strategy, costs, settings[PRUNING])


TILE_PLANNERS = {
    "explorer": ExplorerFactory(
        "Maps the world, sweeping up what would be costly to come back to", (PRUNING,), _weighted
    ),
    "gunnar": ExplorerFactory(
        "Erik Sigra's explorer: nearest unknown tile, right-rule and priorities",
        (RIGHT_RULE, PRIORITIES, PRUNING),
        _nearest,
    ),
    "nearest": ExplorerFactory(
        "Always explores the nearest unknown tile",
        (replace(RIGHT_RULE, default=False), replace(PRIORITIES, default=False), PRUNING),
        _nearest,
    ),
}
