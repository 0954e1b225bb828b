"""A player that explores what is proven safe, and then shoots, takes a risk or goes home, whichever pays."""

from collections.abc import Callable
from functools import lru_cache, partial
from typing import NamedTuple

from planners.explorer.lattice import START, STEPS, Pose, Tile, row_and_column
from planners.explorer.search import Prices, Route, Search
from planners.wumpus import reasons
from planners.wumpus.drawing import draw
from planners.wumpus.lookahead import LookAhead, Venture
from planners.wumpus.notebook import Notebook
from planners.wumpus.order import next_safe_route
from planners.wumpus.sheet import spots
from world.overlays import Overlay
from world.tiles.moves import Action, TilePercept
from world.tiles.rules import TileRules

_shared_look_ahead = lru_cache(maxsize=4)(LookAhead)


class Plan(NamedTuple):
    route: Route
    explain: Callable[[], str]


class Reasoner:
    """It plays one game. Each action that `decide` returns must be carried out before the next call."""

    def __init__(self, rules: TileRules, max_risk: float) -> None:
        self.notebook = Notebook(rules)
        self._max_risk = max_risk
        self._prices = Prices.of(rules.costs)
        self._plan = Plan(Route(), str)
        self._explain: Callable[[], str] = str

    @property
    def reason(self) -> str:
        return self._explain()

    def decide(self, percept: TilePercept) -> Action:
        book = self.notebook
        if book.observe(percept):
            self._plan.route.clear()
        if percept.item:
            book.last_action, self._explain = Action.GRAB, partial(reasons.grabbing, book)
            return Action.GRAB
        if not self._plan.route:
            self._plan = self._next_plan()
        book.last_action, self._explain = self._plan.route.popleft(), self._plan.explain
        return book.last_action

    def idle(self, interrupted: Callable[[], bool]) -> None:
        """Nothing can be done before the next percept."""

    def overlay(self) -> Overlay:
        """In tiles, x east and y north, with the centre of the start at (0, 0)."""
        return draw(self.notebook, self._plan.route)

    def _next_plan(self) -> Plan:
        book = self.notebook
        if book.belief.is_small or not book.belief.logic.frontier(book.known) & book.known.safe:
            book.known = book.belief.settled(book.known)
        return self._explore() or self._venture() or self._go_home()

    def _explore(self) -> Plan | None:
        book = self.notebook
        if book.known.gold.taken or not (found := next_safe_route(book, self._prices)):
            return None
        route, tile = found
        return Plan(route, partial(reasons.sniffing if tile in book.stale else reasons.safe, book, tile))

    def _venture(self) -> Plan | None:
        book = self.notebook
        look_ahead, sheet = _shared_look_ahead(book.belief, self._max_risk), book.belief.logic.sheet
        if not book.belief.is_possible(book.known):
            return None
        worths: dict[tuple[Tile, int | None], tuple[float, Venture]] = {}
        for venture in look_ahead.ventures(book.known):
            if (worth := look_ahead.worth(book.known, venture)) > 0:
                worths[sheet.tile(venture.target), venture.heading] = worth, venture
        best, most = None, 0.0
        search = Search(book.pose, book.sensed, self._prices)
        for price, tile, heading in search if worths else ():
            ahead = tile + STEPS[heading]
            for key in ((ahead, heading), (ahead, None)):
                if key in worths:
                    worth, venture = worths.pop(key)
                    gain = worth - self._detour(price, tile if venture.heading is not None else ahead)
                    if gain > most:
                        best, most = (tile, heading, venture), gain
            if not worths:
                break
        if best is None:
            return None
        tile, heading, venture = best
        route = search.route_to(tile, heading)
        route.append(Action.MOVE if venture.heading is None else Action.SHOOT)
        return Plan(route, partial(reasons.venturing, book, venture, most))

    def _detour(self, price: int, end: Tile) -> float:
        """The cost of a route, and about what it adds to the way back to the start."""
        book = self.notebook
        costs = book.rules.costs
        further = sum(map(abs, row_and_column(end))) - sum(map(abs, row_and_column(book.pose.tile)))
        return Prices.points(price) + costs.move * further * book.rules.quest

    def _go_home(self) -> Plan:
        book = self.notebook
        sheet, passable = book.belief.logic.sheet, set(book.sensed)
        if len(book.known.floors) == 1 and book.rules.room:
            passable.update(map(sheet.tile, spots(book.known.safe & ~book.known.visited)))
        search, homes = Search(book.pose, passable, self._prices), book.homes or {START}
        route = next(search.route_to(tile, heading) for _, tile, heading in search if tile in homes)
        route.append(Action.STOP)
        return Plan(route, partial(reasons.leaving, book, self._max_risk))
