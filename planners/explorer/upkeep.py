"""Bookkeeping that can wait and changes no action: pruning, finding the world's edge, and forgetting."""

from collections import deque
from collections.abc import Callable, Iterator

from planners.explorer.chart import Chart
from planners.explorer.dead_ends import hunt, mouth_of_tip
from planners.explorer.lattice import STEPS, Tile

# A hunt visits every passable tile. Waiting for this many moves a tile bounds its cost for each action.
_MOVES_A_TILE_BETWEEN_HUNTS = 0.5


class Upkeep:
    """Deciding leaves hints here, and `work` follows them up in small steps."""

    def __init__(self, chart: Chart, pruning: bool) -> None:
        self._chart = chart
        self._pruning = pruning
        self._suspects: deque[Tile] = deque()
        """Tiles that may have become the tip of a dead end."""
        self._may_be_enclosed = False
        self._may_forget = False
        self._moves_since_hunt = 0
        self._hunt: Iterator[list[Tile]] | None = None

    def note_bump(self, wall: Tile) -> None:
        self._may_be_enclosed = not self._chart.edge_found
        if self._pruning:
            self._suspects.extend(wall + step for step in STEPS)

    def note_departure(self, tile: Tile) -> None:
        if self._pruning:
            self._suspects.append(tile)
            self._moves_since_hunt += 1

    def work(self, here: Tile, interrupted: Callable[[], bool]) -> None:
        """Go on until nothing is left or it is interrupted. The next call carries on from there."""
        while not interrupted():
            if self._suspects:
                self._prune_tip(self._suspects.popleft(), here)
            elif self._may_be_enclosed:
                self._test_edge()
            elif self._may_forget:
                self._may_forget = self._chart.forget_a_line()
            elif self._hunt:
                self._continue_hunt(self._hunt, here)
            elif self._moves_since_hunt >= _MOVES_A_TILE_BETWEEN_HUNTS * len(self._chart.passable):
                self._hunt, self._moves_since_hunt = hunt(self._chart, here), 0
            else:
                return

    def _prune_tip(self, tile: Tile, here: Tile) -> None:
        chart = self._chart
        if tile != here and tile in chart.passable and (mouth := mouth_of_tip(chart, tile)) is not None:
            chart.prune(tile)
            self._suspects.append(mouth)
            self._may_forget |= chart.edge_found and chart.is_by_the_rim(tile)

    def _test_edge(self) -> None:
        """A way to the chart's border would have to enter the outer unknown by its frontier."""
        self._may_be_enclosed = False
        self._chart.edge_found = self._may_forget = not self._chart.areas.outer.frontier

    def _continue_hunt(self, dead_ends: Iterator[list[Tile]], here: Tile) -> None:
        dead_end = next(dead_ends, None)
        if dead_end is None:
            self._hunt, self._may_forget = None, self._chart.edge_found
        elif here in dead_end:
            self._hunt = None  # what is left to find may lie between the explorer and its way out
        else:
            for tile in dead_end:
                self._chart.prune(tile)
