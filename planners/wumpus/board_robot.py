"""The `board-robot` planner: the classic baseline for the classroom board."""

from planners.explorer.coordinates import STEPS, Tile
from planners.explorer.search import Route, UniformCostSearch
from planners.wumpus.agent_state import tile_name
from planners.wumpus.base import CavePlan, CavePlanner, Marginals
from planners.wumpus.bitboard import TileSet
from planners.wumpus.constraints import Constraints, ObjectModel
from world.core.errors import UserError
from world.overlays import Thing
from world.tiles.moves import DIRECTIONS, EAST, NORTH, SOUTH, WEST, TileAction, TilePercept
from world.tiles.rules import TileRules

_PREFERENCE = (NORTH, EAST, WEST, SOUTH)
_TURNS = ((), (TileAction.LEFT,), (TileAction.LEFT, TileAction.LEFT), (TileAction.RIGHT,))
"""By the number of quarter turns to the left."""


class BoardRobot(CavePlanner):
    """A planner that uses logic alone, enters only safe tiles, never shoots, and retraces its moves home.

    It needs a board of known size, and raises UserError otherwise.
    """

    def __init__(self, rules: TileRules) -> None:
        if not rules.size_is_known:
            raise UserError("board-robot needs a board of known size, as in the scenes board and wumpus")
        super().__init__(rules)
        self._moves: list[int] = []
        """The heading of each move so far, less adjacent opposite pairs."""

    def decide(self, percept: TilePercept) -> TileAction:
        action, heading = super().decide(percept), self.state.pose.heading
        if action is TileAction.MOVE:
            if self._moves[-1:] == [_opposite(heading)]:
                self._moves.pop()
            else:
                self._moves.append(heading)
        return action

    def _next_plan(self) -> CavePlan:
        if self.state.known.gold.taken:
            return self._retrace("retracing its moves with the gold")
        return (
            self._head_for_gold()
            or self._step_ahead()
            or self._backtrack()
            or self._retrace("giving up: no safe new tile is left")
        )

    def _marginals(self, shown: TileSet) -> Marginals:
        """Only the things whose tile is certain."""
        logic, known = self.state.posterior.logic, self.state.known
        return {
            Thing.PIT: dict.fromkeys(_located(logic.pits, known.pits), 1.0),
            Thing.ENEMY: dict.fromkeys(_located(logic.enemies, known.enemies[0]), 1.0),
            Thing.ITEM: dict.fromkeys(_located(logic.gold, known.gold), 1.0),
        }

    def _head_for_gold(self) -> CavePlan | None:
        state, logic = self.state, self.state.posterior.logic
        for bit in _located(logic.gold, state.known.gold):
            safe = state.known.safe | (bit if state.rules.solvable else 0)
            gold = logic.bitboard.tile(bit)
            search = UniformCostSearch(state.pose, set(logic.bitboard.tiles(safe)), self._costs)
            for _, tile, heading in search:
                if tile == gold:
                    return _plan(search.route_to(tile, heading), f"heading for the gold at {tile_name(gold)}")
        return None

    def _step_ahead(self) -> CavePlan | None:
        pose = self.state.pose
        for heading in _PREFERENCE:
            if self._is_safe_and_new(tile := pose.tile + STEPS[heading]):
                route = Route([*_turns(pose.heading, heading), TileAction.MOVE])
                return _plan(route, f"{DIRECTIONS[heading]} to {tile_name(tile)}, which is safe and new")
        return None

    def _backtrack(self) -> CavePlan | None:
        search = UniformCostSearch(self.state.pose, self.state.sensed, self._costs)
        for _, tile, heading in search:
            if any(self._is_safe_and_new(tile + step) for step in STEPS):
                reason = f"back to {tile_name(tile)}, which has a safe new tile beside it"
                return _plan(search.route_to(tile, heading), reason)
        return None

    def _retrace(self, reason: str) -> CavePlan:
        route, facing = Route(), self.state.pose.heading
        for heading in map(_opposite, reversed(self._moves)):
            route += [*_turns(facing, heading), TileAction.MOVE]
            facing = heading
        return _plan(route + Route([*_turns(facing, NORTH), TileAction.STOP]), reason)

    def _is_safe_and_new(self, tile: Tile) -> bool:
        state = self.state
        return tile not in state.sensed and bool(state.posterior.logic.bitboard.bit(tile) & state.known.safe)


def _located(model: ObjectModel, constraints: Constraints) -> list[TileSet]:
    """The tiles that alone can explain a signal, or alone are left for a thing that must be somewhere."""
    choices = [*model.clauses(constraints), constraints.maybe if model.prior.count else 0]
    return [tiles for tiles in choices if tiles.bit_count() == 1]


def _plan(route: Route, reason: str) -> CavePlan:
    return CavePlan(route, lambda: reason)


def _turns(facing: int, heading: int) -> tuple[TileAction, ...]:
    return _TURNS[(heading - facing) % 4]


def _opposite(heading: int) -> int:
    return (heading + 2) % 4
