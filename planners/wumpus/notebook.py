"""A player's record of one game: where it is, what it has sensed, and the knowledge that follows."""

from functools import lru_cache

from planners.explorer.coordinates import START, STEPS, Tile, TilePose, row_and_column
from planners.wumpus.belief import Belief
from planners.wumpus.knowledge import Logic, sheet_for
from planners.wumpus.sheet import Sheet
from world.tiles.moves import Action, TilePercept
from world.tiles.rules import TileRules

_MARGIN = 8
"""A cave's sheet reaches at least this many tiles beyond the player."""


def name_of(tile: Tile) -> str:
    """As in the textbook: column, then row, with the start at (1,1)."""
    row, column = row_and_column(tile)
    return f"({column + 1},{row + 1})"


@lru_cache(maxsize=4)
def _first_belief(rules: TileRules) -> Belief:
    """Games under the same rules share one, for the sake of its caches."""
    return Belief(Logic(rules, sheet_for(rules)))


class Notebook:
    def __init__(self, rules: TileRules) -> None:
        self.rules = rules
        self.belief = _first_belief(rules)
        self.known = self.belief.logic.at_first
        self.pose = TilePose(START, rules.heading)
        self.sensed: dict[Tile, TilePercept] = {}
        """The latest percept on each tile that has been visited."""
        self.walls: set[Tile] = set()
        self.homes: set[Tile] = set()
        self.stale: set[Tile] = set()
        """Tiles whose stench may have vanished with a kill, since they were last visited."""
        self.shots: list[TilePose] = []
        self.last_action: Action | None = None

    def observe(self, percept: TilePercept) -> bool:
        """Take in what followed `last_action`, and say whether it may be news."""
        logic, (tile, heading) = self.belief.logic, self.pose
        if self.last_action is Action.MOVE and percept.bump:
            self.walls.add(self.pose.ahead)
            self.known = logic.bumped(self.known, logic.sheet.spot(self.pose.ahead))
            return True
        if self.last_action is Action.SHOOT:
            self.known = logic.shot(self.known, logic.sheet.spot(tile), heading, percept.scream)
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
        self.known = logic.without_repeats(logic.arrived(self.known, logic.sheet.spot(tile), percept))
        if not self.rules.room:
            self._keep_margin()
        return True

    def line_of_fire(self, pose: TilePose) -> list[Tile]:
        """The tiles that an arrow would cross if there were no walls."""
        sheet = self.belief.logic.sheet
        reach = self.rules.arrow_range or max(len(sheet.rows), len(sheet.columns))
        return [pose.tile + flown * STEPS[pose.heading] for flown in range(1, reach + 1)]

    def _stenches_by_the_line_of_fire(self) -> set[Tile]:
        near = {tile + step for tile in self.line_of_fire(self.pose) for step in STEPS}
        return {tile for tile in near if tile in self.sensed and self.sensed[tile].stench}

    def _keep_margin(self) -> None:
        sheet, (row, column) = self.belief.logic.sheet, row_and_column(self.pose.tile)
        rows, columns = _with_margin(sheet.rows, row), _with_margin(sheet.columns, column)
        if (rows, columns) != (sheet.rows, sheet.columns):
            self.belief = Belief(Logic(self.rules, Sheet(rows, columns)))
            self.known = self.belief.logic.copy_from(sheet, self.known)


def _with_margin(extent: range, place: int) -> range:
    """It grows by a third, so that copying takes a bounded share of the time."""
    if place - _MARGIN < extent.start:
        return range(extent.start - len(extent) // 3, extent.stop)
    return range(extent.start, extent.stop + len(extent) // 3) if place + _MARGIN >= extent.stop else extent
