"""A player that explores what is proven safe, and then shoots, takes a risk or goes home, whichever pays."""

from collections.abc import Iterator
from functools import lru_cache, partial
from itertools import islice

from planners.explorer.coordinates import START, STEPS, Tile, TilePose, row_and_column
from planners.explorer.search import ActionCosts, UniformCostSearch
from planners.wumpus import reasons
from planners.wumpus.belief import Belief
from planners.wumpus.drawing import Odds
from planners.wumpus.knowledge import Knowledge
from planners.wumpus.lookahead import LookAhead, Venture
from planners.wumpus.order import next_safe_route
from planners.wumpus.player import CavePlayer, Plan
from planners.wumpus.sheet import Tiles, spots
from world.overlays import Thing
from world.tiles.moves import Action
from world.tiles.rules import TileRules

_MOST_VENTURES_COMPARED = 16

_shared_look_ahead = lru_cache(maxsize=4)(LookAhead)


class Reasoner(CavePlayer):
    def __init__(self, rules: TileRules, max_risk: float) -> None:
        super().__init__(rules)
        self._max_risk = max_risk

    def _odds(self, shown: Tiles) -> Odds:
        return _exact_odds(self.notebook.belief, self.notebook.known, shown)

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
        search = UniformCostSearch(book.pose, book.sensed, self._prices)
        options = islice(self._paying_ventures(search), _MOST_VENTURES_COMPARED)
        if not (best := max(options, key=lambda option: round(option[0], 9), default=None)):
            return None
        gain, pose, venture = best
        route = search.route_to(*pose)
        route.append(Action.MOVE if venture.heading is None else Action.SHOOT)
        return Plan(route, partial(reasons.venturing, book, venture, gain))

    def _paying_ventures(self, search: UniformCostSearch) -> Iterator[tuple[float, TilePose, Venture]]:
        """Nearest first, each with its gain and the pose from which it starts."""
        book = self.notebook
        known, logic, costs = book.known, book.belief.logic, book.rules.costs
        targets = logic.frontier(known)
        if known.gold.taken or not self._max_risk:
            may_shoot = known.arrows and (not known.gold.taken or costs.kill_reward > costs.shot)
            targets &= known.maybe_enemy if may_shoot else 0
        if not targets or not book.belief.is_possible(known):
            return
        look_ahead = _shared_look_ahead(book.belief, self._max_risk)
        tiles = set(logic.sheet.tiles(targets))
        for price, tile, heading in search:
            if (ahead := tile + STEPS[heading]) not in tiles:
                continue
            target = logic.sheet.spot(ahead)
            for aim, end in ((heading, tile), (None, ahead)):
                if appraisal := look_ahead.appraise(known, target, aim):
                    venture, worth = appraisal
                    if (gain := worth - self._detour(price, end)) > 0:
                        yield gain, TilePose(tile, heading), venture

    def _detour(self, price: int, end: Tile) -> float:
        """The cost of a route, and about what it adds to the way back to the start."""
        book = self.notebook
        costs = book.rules.costs
        further = sum(map(abs, row_and_column(end))) - sum(map(abs, row_and_column(book.pose.tile)))
        return ActionCosts.to_points(price) + costs.move * further * book.rules.quest

    def _go_home(self) -> Plan:
        book = self.notebook
        sheet, passable = book.belief.logic.sheet, set(book.sensed)
        if book.rules.room and len(book.known.floors) == 1:
            passable.update(sheet.tiles(book.known.safe))
        search, homes = UniformCostSearch(book.pose, passable, self._prices), book.homes or {START}
        route = next(search.route_to(tile, heading) for _, tile, heading in search if tile in homes)
        route.append(Action.STOP)
        return Plan(route, partial(reasons.leaving, book, self._max_risk))


@lru_cache(maxsize=2)
def _exact_odds(belief: Belief, known: Knowledge, shown: Tiles) -> Odds:
    """Kept, since a viewer asks many times between two percepts."""
    if not belief.is_possible(known):
        return {}
    odds = {thing: belief.chances(known, thing, shown) for thing in (Thing.PIT, Thing.ENEMY, Thing.ITEM)}
    if not belief.logic.rules.quest:
        odds[Thing.ITEM] = dict.fromkeys(spots(shown), belief.logic.rules.items.chance)
    return odds
