"""The choices of `explorer`: a little out of its way for tiles that would be costly to come back to."""

import math
from dataclasses import dataclass

from planners.explorer.areas import Area
from planners.explorer.chart import Chart
from planners.explorer.lattice import STEPS, Pose
from planners.explorer.search import Prices, Search
from planners.explorer.strategy import Plan
from world.tiles.moves import Action


@dataclass(frozen=True)
class Sweeper:
    prices: Prices

    def plan(self, chart: Chart, pose: Pose) -> Plan:
        search = Search(pose, chart.passable, self.prices)
        least, target = math.inf, pose
        for price, tile, heading in search:
            if price >= least:
                break
            if (ahead := tile + STEPS[heading]) not in chart.known:
                total = price + self.prices.move * sum(ahead + step not in chart.known for step in STEPS)
                if total < least:
                    least, target = total, Pose(tile, heading)
        return Plan(search.route_into(*target), "to the most enclosed unknown tile nearby")

    def detour(self, chart: Chart, pose: Pose, last_motion: Action) -> None:
        return None

    def rank(self, area: Area) -> float:
        return area.size
