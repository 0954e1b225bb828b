"""A player of the tile world that maps it, grabs every item it can reach, and goes home."""

from collections.abc import Callable

from planners.explorer.chart import Chart
from planners.explorer.drawing import draw
from planners.explorer.lattice import START, Pose
from planners.explorer.search import Prices, Route, Search
from planners.explorer.strategy import Plan, Strategy
from planners.explorer.upkeep import Upkeep
from world.overlays import Overlay
from world.tiles.moves import START_HEADING, Action, TilePercept


class TilePlanner:
    """It plays one game. Each action that `decide` returns must be carried out before the next call."""

    def __init__(self, strategy: Strategy, prices: Prices, pruning: bool) -> None:
        self.chart = Chart()
        self.reason = ""
        """Why it chose its last action."""
        self._strategy = strategy
        self._prices = prices
        self._upkeep = Upkeep(self.chart, pruning)
        self._pose = Pose(START, START_HEADING)
        self._plan = Plan(Route(), "")
        self._last_motion = Action.RIGHT
        self._moving = False
        """Whether it has yet to hear how a move went."""

    def decide(self, percept: TilePercept) -> Action:
        self._observe(percept)
        if percept.item:
            self.reason = "an item is here"
            return Action.GRAB
        if detour := self._strategy.detour(self.chart, self._pose, self._last_motion):
            self._plan = detour
        elif not self._plan.route:
            # Nothing is learnt before a route's last move, so it stays the best until then.
            self._plan = self._next_plan()
        self.reason = self._plan.reason
        if not self._plan.route:
            return Action.STOP
        self._last_motion = action = self._plan.route.popleft()
        if action is Action.MOVE:
            self._moving = True
        else:
            self._pose = self._pose.after(action)
        return action

    def idle(self, interrupted: Callable[[], bool]) -> None:
        """Tidy the chart until nothing is left to do or `interrupted()` is true. No action depends on it."""
        self._upkeep.work(self._pose.tile, interrupted)

    def overlay(self) -> Overlay:
        """In tiles, x east and y north, with the centre of the start at (0, 0)."""
        under_way = [Action.MOVE] if self._moving else []
        return draw(self.chart, self._strategy.rank, self._pose, [*under_way, *self._plan.route])

    def _observe(self, percept: TilePercept) -> None:
        if self._moving:
            self._moving = False
            ahead = self._pose.ahead
            if ahead not in self.chart.known:
                self.chart.learn(ahead, clear=not percept.bump)
                self._strategy.learn(ahead, clear=not percept.bump)
            if percept.bump:
                self._upkeep.note_bump(ahead)
            else:
                self._upkeep.note_departure(self._pose.tile)
                self._pose = Pose(ahead, self._pose.heading)
        if percept.home:
            self.chart.homes.add(self._pose.tile)

    def _next_plan(self) -> Plan:
        chart = self.chart
        if chart.areas.open:
            return self._strategy.plan(chart, self._pose)
        if not chart.homes:
            return Plan(Route(), "all is explored, and there is no home")
        search = Search(self._pose, chart.passable, self._prices)
        route = next(search.route_to(tile, heading) for _, tile, heading in search if tile in chart.homes)
        return Plan(route, "to the nearest home" if route else "all is explored, and this is a home")
