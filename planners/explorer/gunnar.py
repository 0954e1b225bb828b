"""The choices of Erik Sigra's agent Gunnar: the nearest unknown tile, the right-rule and priorities."""

from dataclasses import dataclass

from planners.explorer.areas import Area
from planners.explorer.chart import Chart
from planners.explorer.lattice import STEPS, Pose, Tile
from planners.explorer.search import Prices, Route, Search
from planners.explorer.strategy import Plan
from world.tiles.moves import RIGHT_OF, Action


@dataclass(frozen=True)
class Gunnar:
    prices: Prices
    right_rule: bool
    priorities: bool

    def learn(self, tile: Tile, clear: bool) -> None:
        """The chart is all it needs."""

    def plan(self, chart: Chart, pose: Pose) -> Plan:
        best = self._best_rank(chart)
        search = Search(pose, chart.passable, self.prices)
        tile, heading = next(
            (tile, heading)
            for _, tile, heading in search
            if (ahead := tile + STEPS[heading]) not in chart.known
            and self.rank(chart.areas.area_of(ahead)) == best
        )
        has_choice = self.priorities and len(chart.areas.open) > 1
        reason = "finishing the smallest unknown area" if has_choice else "to the nearest unknown tile"
        return Plan(search.route_into(tile, heading), reason)

    def detour(self, chart: Chart, pose: Pose, last_motion: Action) -> Plan | None:
        # Were it to apply after a turn too, it would spin forever among unknown tiles.
        if self.right_rule and last_motion is Action.MOVE:
            right = pose.tile + STEPS[RIGHT_OF[pose.heading]]
            if right not in chart.known and self.rank(chart.areas.area_of(right)) == self._best_rank(chart):
                return Plan(Route((Action.RIGHT, Action.MOVE)), "the tile to the right is unknown")
        return None

    def rank(self, area: Area) -> float:
        # The parts of the smallest area are smaller still, so a split never puts an older area first.
        return area.size if self.priorities else 0

    def _best_rank(self, chart: Chart) -> float:
        return min(map(self.rank, chart.areas.open)) if self.priorities else 0
