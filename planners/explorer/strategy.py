"""What tells one explorer from another: which unknown tile it tries next."""

from typing import NamedTuple, Protocol

from planners.explorer.areas import Area
from planners.explorer.chart import Chart
from planners.explorer.lattice import Pose, Tile
from planners.explorer.search import Route
from world.tiles.moves import Action


class Plan(NamedTuple):
    route: Route
    reason: str


class Strategy(Protocol):
    def learn(self, tile: Tile, clear: bool) -> None:
        """Hear of a tile that has been explored, for any records beside the chart."""

    def plan(self, chart: Chart, pose: Pose) -> Plan:
        """A route that ends with a move into an unknown tile. The chart must have a frontier."""

    def detour(self, chart: Chart, pose: Pose, last_motion: Action) -> Plan | None:
        """A plan that replaces the present one, if there is one. This is asked before every motion."""

    def rank(self, area: Area) -> float:
        """Lower for the areas that it would rather explore."""
