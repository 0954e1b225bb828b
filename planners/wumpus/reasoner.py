"""The `reasoner` planner: logical inference for safe moves, and expectimax when none is left."""

from collections.abc import Iterator
from functools import lru_cache, partial
from itertools import islice

from planners.explorer.coordinates import START, STEPS, Tile, TilePose, row_and_column
from planners.explorer.search import ActionCosts, Route, UniformCostSearch
from planners.wumpus import explanations
from planners.wumpus.agent_state import AgentState
from planners.wumpus.base import CavePlan, CavePlanner, Marginals
from planners.wumpus.bitboard import Bitboard, TileSet, single_bits
from planners.wumpus.expectimax import Expectimax, UncertainAction
from planners.wumpus.knowledge_base import KnowledgeBase
from planners.wumpus.posterior import Posterior
from world.overlays import Thing
from world.tiles.moves import TileAction
from world.tiles.rules import TileRules

_PER_OPEN_SIDE = 0.6
"""A penalty in moves for each unvisited neighbour. A tile with few would need its own trip later."""
_PER_TILE_FROM_GOLD = 2
"""A penalty in moves, in games where a glimmer can tell where the gold is."""

_MAX_OPTIONS_COMPARED = 16

_shared_expectimax = lru_cache(maxsize=4)(Expectimax)


def _next_safe_route(state: AgentState, costs: ActionCosts) -> tuple[Route, Tile] | None:
    """The route to the best proven-safe tile that is new or worth smelling again, and that tile.

    The best is a near one, above all one with few unvisited neighbours or on the way to the gold.
    """
    known, bitboard = state.known, state.posterior.logic.bitboard
    safe = state.posterior.logic.frontier(known) & known.safe
    stale = {tile for tile in state.stale if bitboard.neighbours(bitboard.bit(tile)) & known.maybe_enemy}
    if not (safe or stale):
        return None
    unvisited, left = known.floor & ~known.visited, safe.bit_count() + len(stale)
    search, scored = UniformCostSearch(state.pose, state.sensed, costs), dict[Tile, tuple[float, Tile, int]]()
    least = float("inf")
    for cost, tile, heading in search:
        if cost >= least or len(scored) == left:
            break
        ahead = tile + STEPS[heading]
        if ahead in scored or ahead in state.walls or (ahead in state.sensed and ahead not in stale):
            continue
        if (bit := bitboard.bit(ahead)) & safe or ahead in stale:
            moves = _PER_OPEN_SIDE * (bitboard.neighbours(bit) & unvisited).bit_count()
            if state.rules.glimmer:
                moves += _PER_TILE_FROM_GOLD * _distance(bitboard, bit, known.gold.maybe)
            scored[ahead] = cost + moves * costs.move, tile, heading
            least = min(least, scored[ahead][0])
    target = min(scored, key=lambda tile: scored[tile][0])
    return search.route_into(*scored[target][1:]), target


def _distance(bitboard: Bitboard, tiles: TileSet, goal: TileSet) -> int:
    """The Manhattan distance between two sets of tiles."""
    distance = 0
    while goal and not tiles & goal:
        tiles, distance = tiles | bitboard.neighbours(tiles), distance + 1
    return distance


class Reasoner(CavePlanner):
    """A planner that explores what is proven safe, then shoots, takes a risk or goes home, whichever pays.

    It never takes a step whose chance of death is above `max_risk`.
    """

    def __init__(self, rules: TileRules, max_risk: float) -> None:
        super().__init__(rules)
        self._max_risk = max_risk

    def _marginals(self, shown: TileSet) -> Marginals:
        return _exact_marginals(self.state.posterior, self.state.known, shown)

    def _next_plan(self) -> CavePlan:
        state = self.state
        if state.posterior.is_small or not state.posterior.logic.frontier(state.known) & state.known.safe:
            state.known = state.posterior.deduce_safe(state.known)
        return self._explore() or self._risk_or_shoot() or self._go_home()

    def _explore(self) -> CavePlan | None:
        state = self.state
        if state.known.gold.taken or not (found := _next_safe_route(state, self._costs)):
            return None
        route, tile = found
        explain = explanations.explain_revisit if tile in state.stale else explanations.explain_safe
        return CavePlan(route, partial(explain, state, tile))

    def _risk_or_shoot(self) -> CavePlan | None:
        state = self.state
        search = UniformCostSearch(state.pose, state.sensed, self._costs)
        options = islice(self._paying_options(search), _MAX_OPTIONS_COMPARED)
        if not (best := max(options, key=lambda each: round(each[0], 9), default=None)):
            return None
        gain, pose, option = best
        route = search.route_to(*pose)
        route.append(TileAction.MOVE if option.heading is None else TileAction.SHOOT)
        return CavePlan(route, partial(explanations.explain_risk_or_shot, state, option, gain))

    def _paying_options(self, search: UniformCostSearch) -> Iterator[tuple[float, TilePose, UncertainAction]]:
        """The shots and risks with a positive gain, nearest first, each with its gain and starting pose."""
        state = self.state
        known, logic, costs = state.known, state.posterior.logic, state.rules.costs
        targets = logic.frontier(known)
        if known.gold.taken or not self._max_risk:
            may_shoot = known.arrows and (not known.gold.taken or costs.kill_reward > costs.shot)
            targets &= known.maybe_enemy if may_shoot else 0
        if not targets or not state.posterior.is_possible(known):
            return
        expectimax = _shared_expectimax(state.posterior, self._max_risk)
        tiles = set(logic.bitboard.tiles(targets))
        for cost, tile, heading in search:
            if (ahead := tile + STEPS[heading]) not in tiles:
                continue
            target = logic.bitboard.bit(ahead)
            for shot_heading, end in ((heading, tile), (None, ahead)):
                if evaluation := expectimax.evaluate(known, target, shot_heading):
                    option, value = evaluation
                    if (gain := value - self._detour(cost, end)) > 0:
                        yield gain, TilePose(tile, heading), option

    def _detour(self, cost: int, end: Tile) -> float:
        """The cost of a route, and about what it adds to the way back to the start."""
        state = self.state
        costs = state.rules.costs
        further = sum(map(abs, row_and_column(end))) - sum(map(abs, row_and_column(state.pose.tile)))
        return ActionCosts.to_points(cost) + costs.move * further * state.rules.quest

    def _go_home(self) -> CavePlan:
        state = self.state
        bitboard, passable = state.posterior.logic.bitboard, set(state.sensed)
        if state.rules.room and len(state.known.floors) == 1:
            passable.update(bitboard.tiles(state.known.safe))
        search, homes = UniformCostSearch(state.pose, passable, self._costs), state.homes or {START}
        route = next(search.route_to(tile, heading) for _, tile, heading in search if tile in homes)
        route.append(TileAction.STOP)
        return CavePlan(route, partial(explanations.explain_leaving, state, self._max_risk))


@lru_cache(maxsize=2)
def _exact_marginals(posterior: Posterior, known: KnowledgeBase, shown: TileSet) -> Marginals:
    """The probabilities to draw. They are cached, since a viewer asks many times between two percepts."""
    if not posterior.is_possible(known):
        return {}
    marginals = {
        thing: posterior.marginals(known, thing, shown) for thing in (Thing.PIT, Thing.ENEMY, Thing.ITEM)
    }
    if not posterior.logic.rules.quest:
        marginals[Thing.ITEM] = dict.fromkeys(single_bits(shown), posterior.logic.rules.items.chance)
    return marginals
