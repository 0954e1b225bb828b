"""A planner's state in one game: its pose, its percept history, and the knowledge base that follows."""

from functools import lru_cache

from planners.explorer.coordinates import START, STEPS, Tile, TilePose, row_and_column
from planners.wumpus.bitboard import Bitboard
from planners.wumpus.knowledge_base import CaveLogic, initial_bitboard
from planners.wumpus.posterior import Posterior
from world.tiles.moves import TileAction, TilePercept
from world.tiles.rules import TileRules

_MARGIN = 8
"""A cave's bitboard reaches at least this many tiles beyond the player."""


def tile_name(tile: Tile) -> str:
    """A tile as Russell and Norvig write it: column, then row, with the start at (1,1)."""
    row, column = row_and_column(tile)
    return f"({column + 1},{row + 1})"


@lru_cache(maxsize=4)
def _initial_posterior(rules: TileRules) -> Posterior:
    """Games with the same rules share one posterior, and so its caches."""
    return Posterior(CaveLogic(rules, initial_bitboard(rules)))


class AgentState:
    """What a planner remembers of one game. Set `last_action` after each decision, then call `observe`."""

    def __init__(self, rules: TileRules) -> None:
        self.rules = rules
        self.posterior = _initial_posterior(rules)
        self.known = self.posterior.logic.initial
        self.pose = TilePose(START, rules.heading)
        self.sensed: dict[Tile, TilePercept] = {}
        """The latest percept on each tile that has been visited."""
        self.walls: set[Tile] = set()
        self.homes: set[Tile] = set()
        self.stale: set[Tile] = set()
        """Tiles whose stench may have vanished with a kill, since they were last visited."""
        self.shots: list[TilePose] = []
        self.last_action: TileAction | None = None

    def observe(self, percept: TilePercept) -> bool:
        """Update from the percept that followed `last_action`.

        Returns whether it may have told anything new.
        """
        logic, (tile, heading) = self.posterior.logic, self.pose
        if self.last_action is TileAction.MOVE and percept.bump:
            self.walls.add(self.pose.ahead)
            self.known = logic.after_bump(self.known, logic.bitboard.bit(self.pose.ahead))
            return True
        if self.last_action is TileAction.SHOOT:
            self.known = logic.after_shot(self.known, logic.bitboard.bit(tile), heading, percept.scream)
            self.shots.append(self.pose)
            self.stale.add(tile)
            if percept.scream and not self.rules.dead_stink:
                self.stale |= self._stenches_by_the_line_of_fire()
        elif self.last_action is not None:
            self.pose = self.pose.after(self.last_action)
            tile = self.pose.tile
        if tile in self.sensed and tile not in self.stale:
            return False
        self.stale.discard(tile)
        self.sensed[tile] = percept
        if percept.home:
            self.homes.add(tile)
        self.known = logic.deduplicate(logic.after_visit(self.known, logic.bitboard.bit(tile), percept))
        if not self.rules.room:
            self._keep_margin()
        return True

    def line_of_fire(self, pose: TilePose) -> list[Tile]:
        """The tiles that an arrow would cross if there were no walls."""
        bitboard = self.posterior.logic.bitboard
        reach = self.rules.arrow_range or max(len(bitboard.rows), len(bitboard.columns))
        return [pose.tile + flown * STEPS[pose.heading] for flown in range(1, reach + 1)]

    def _stenches_by_the_line_of_fire(self) -> set[Tile]:
        near = {tile + step for tile in self.line_of_fire(self.pose) for step in STEPS}
        return {tile for tile in near if tile in self.sensed and self.sensed[tile].stench}

    def _keep_margin(self) -> None:
        bitboard, (row, column) = self.posterior.logic.bitboard, row_and_column(self.pose.tile)
        rows, columns = _with_margin(bitboard.rows, row), _with_margin(bitboard.columns, column)
        if (rows, columns) != (bitboard.rows, bitboard.columns):
            self.posterior = Posterior(CaveLogic(self.rules, Bitboard(rows, columns)))
            self.known = self.posterior.logic.copy_from(bitboard, self.known)


def _with_margin(extent: range, place: int) -> range:
    """The extent, grown by a third if `place` is near its end, so that copying is amortised."""
    if place - _MARGIN < extent.start:
        return range(extent.start - len(extent) // 3, extent.stop)
    return range(extent.start, extent.stop + len(extent) // 3) if place + _MARGIN >= extent.stop else extent
