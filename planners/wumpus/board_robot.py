"""The simple classic for the classroom board. It knows no probabilities, and never shoots or takes a risk."""

from planners.explorer.coordinates import STEPS, Tile
from planners.explorer.search import Route, UniformCostSearch
from planners.wumpus.clues import Clues, Hidden
from planners.wumpus.drawing import Odds
from planners.wumpus.notebook import name_of
from planners.wumpus.player import CavePlayer, Plan
from planners.wumpus.sheet import Tiles
from world.errors import UserError
from world.overlays import Thing
from world.tiles.moves import DIRECTIONS, EAST, NORTH, SOUTH, WEST, Action, TilePercept
from world.tiles.rules import TileRules

_PREFERENCE = (NORTH, EAST, WEST, SOUTH)
_TURNS = ((), (Action.LEFT,), (Action.LEFT, Action.LEFT), (Action.RIGHT,))
"""By the number of quarter turns to the left."""


class BoardRobot(CavePlayer):
    def __init__(self, rules: TileRules) -> None:
        if not rules.size_is_known:
            raise UserError("board-robot needs a board of known size, as in the scenes board and wumpus")
        super().__init__(rules)
        self._moves: list[int] = []
        """The heading of each move so far, less adjacent opposite pairs."""

    def decide(self, percept: TilePercept) -> Action:
        action, heading = super().decide(percept), self.notebook.pose.heading
        if action is Action.MOVE:
            if self._moves[-1:] == [_opposite(heading)]:
                self._moves.pop()
            else:
                self._moves.append(heading)
        return action

    def _next_plan(self) -> Plan:
        if self.notebook.known.gold.taken:
            return self._retrace("retracing its moves with the gold")
        return (
            self._head_for_gold()
            or self._step_ahead()
            or self._go_back_to_look()
            or self._retrace("giving up: no safe new tile is left")
        )

    def _odds(self, shown: Tiles) -> Odds:
        """Only what is pinned down."""
        logic, known = self.notebook.belief.logic, self.notebook.known
        return {
            Thing.PIT: dict.fromkeys(_pinned(logic.pits, known.pits), 1.0),
            Thing.ENEMY: dict.fromkeys(_pinned(logic.enemies, known.enemies[0]), 1.0),
            Thing.ITEM: dict.fromkeys(_pinned(logic.gold, known.gold), 1.0),
        }

    def _head_for_gold(self) -> Plan | None:
        book, logic = self.notebook, self.notebook.belief.logic
        for spot in _pinned(logic.gold, book.known.gold):
            safe = book.known.safe | (spot if book.rules.solvable else 0)
            gold = logic.sheet.tile(spot)
            search = UniformCostSearch(book.pose, set(logic.sheet.tiles(safe)), self._prices)
            for _, tile, heading in search:
                if tile == gold:
                    return _plan(search.route_to(tile, heading), f"heading for the gold at {name_of(gold)}")
        return None

    def _step_ahead(self) -> Plan | None:
        pose = self.notebook.pose
        for heading in _PREFERENCE:
            if self._is_safe_and_new(tile := pose.tile + STEPS[heading]):
                route = Route([*_turns(pose.heading, heading), Action.MOVE])
                return _plan(route, f"{DIRECTIONS[heading]} to {name_of(tile)}, which is safe and new")
        return None

    def _go_back_to_look(self) -> Plan | None:
        search = UniformCostSearch(self.notebook.pose, self.notebook.sensed, self._prices)
        for _, tile, heading in search:
            if any(self._is_safe_and_new(tile + step) for step in STEPS):
                reason = f"back to {name_of(tile)}, which has a safe new tile beside it"
                return _plan(search.route_to(tile, heading), reason)
        return None

    def _retrace(self, reason: str) -> Plan:
        route, facing = Route(), self.notebook.pose.heading
        for heading in map(_opposite, reversed(self._moves)):
            route += [*_turns(facing, heading), Action.MOVE]
            facing = heading
        return _plan(route + Route([*_turns(facing, NORTH), Action.STOP]), reason)

    def _is_safe_and_new(self, tile: Tile) -> bool:
        book = self.notebook
        return tile not in book.sensed and bool(book.belief.logic.sheet.spot(tile) & book.known.safe)


def _pinned(hidden: Hidden, clues: Clues) -> list[Tiles]:
    """The tiles that alone can explain a signal, or alone are left for a thing that must be somewhere."""
    choices = [*hidden.clauses(clues), clues.maybe if hidden.spread.count else 0]
    return [tiles for tiles in choices if tiles.bit_count() == 1]


def _plan(route: Route, reason: str) -> Plan:
    return Plan(route, lambda: reason)


def _turns(facing: int, heading: int) -> tuple[Action, ...]:
    return _TURNS[(heading - facing) % 4]


def _opposite(heading: int) -> int:
    return (heading + 2) % 4
