"""A tile planner with a body. The game stays the referee: the body commits each action on arrival."""

import math
import time
from collections.abc import Callable, Sequence
from dataclasses import replace

from animats import body
from animats.planned.pilot import Handling, Senses
from planners.explorer import TilePlanner
from world.arrays import Bools, Floats, Words
from world.occupancy import RESOLUTION, OccupancyGrid
from world.overlays import Mark, Overlay
from world.parameters import Settings
from world.percepts import Percept, Thought
from world.tiles.moves import OFFSETS, START_HEADING, TILE_IN_RADII, Action, TilePercept, heading_after

_INSIDE, _CENTRED = 0.45, 0.15  # distances from a tile's centre, in tiles
_FACING = 0.25  # radians
_IDLE_SECONDS = 0.0002
_ACTION_NAMES = ("move", "turn left", "turn right", "grab", "stop")


class TileWalker:
    def __init__(self, planner: TilePlanner, settings: Settings, senses: Senses) -> None:
        self.planner, self.handling = planner, Handling.of(settings)
        self._tile = TILE_IN_RADII * settings[body.RADIUS]
        self._grid = OccupancyGrid(min(settings[RESOLUTION], self._tile / 4), self._tile, senses.x, senses.y)
        self._start = self._centre = self._last_centre = senses.x, senses.y
        self._heading = START_HEADING
        self.action: Action | None = None
        """The latest action, which is still being carried out unless `committed`."""
        self.committed = True

    def decide(self, senses: Senses, cue: TilePercept) -> tuple[float, float]:
        """The request. If `committed` is then true, the referee must take `action` before the next call."""
        self._grid.add_scan(*senses[:6])
        if self.committed or self.action is None:
            if cue.bump:
                self._centre = self._last_centre
            self.action = self.planner.decide(cue)
            self._heading, self._last_centre = heading_after(self.action, self._heading), self._centre
            if self.action is Action.MOVE:
                up, across = OFFSETS[self._heading]
                self._centre = self._centre[0] + across * self._tile, self._centre[1] + up * self._tile
        else:
            deadline = time.perf_counter() + _IDLE_SECONDS
            self.planner.idle(lambda: time.perf_counter() > deadline)

        distance = math.dist(self._centre, (senses.x, senses.y))
        # A wall is tried with the whiskers, not with the body. The referee has the last word on it.
        blocked = self.action is Action.MOVE and (senses.bumped or self._sees_wall_ahead())
        askew = math.remainder(self._heading * math.pi / 2 - senses.heading, math.tau)
        if blocked or distance < _CENTRED * self._tile:
            self.committed = self.action is Action.MOVE or abs(askew) < _FACING
            return 0.0, self.handling.turn_toward(askew)
        # A move counts once the body is well inside the tile, so that it can roll on into the next.
        self.committed = self.action is Action.MOVE and distance < _INSIDE * self._tile
        return self.handling.head_for(senses, *self._centre, self.handling.stopping_speed(distance))

    def overlay(self) -> Overlay:
        chart = self.planner.overlay()
        origin = self._start[0] + chart.origin[0] * self._tile, self._start[1] + chart.origin[1] * self._tile
        return replace(
            chart, resolution=self._tile, origin=origin, route=chart.route * self._tile + self._start
        )

    def _sees_wall_ahead(self) -> bool:
        """Whether the occupancy grid has a wall on the line between the two tiles' centres."""
        self._grid.include(*self._centre, 0)
        (row, column), (to_row, to_column) = sorted(
            self._grid.cell_at(*end) for end in (self._last_centre, self._centre)
        )
        return bool(
            (self._grid.marks[row - 1 : to_row + 2, column - 1 : to_column + 2] == Mark.WALL.value).any()
        )


class TileBrain:
    def __init__(self, build_planner: Callable[[Settings], TilePlanner], streams: Words) -> None:
        self._build_planner = build_planner
        self._walkers: dict[int, TileWalker] = {}
        self.done: set[int] = set()
        self.commits: dict[int, Action] = {}

    def configure(self, settings: Sequence[Settings]) -> None:
        self._settings = settings
        for row, walker in self._walkers.items():
            walker.handling = Handling.of(settings[row])

    def decide(self, percept: Percept, due: Bools, requests: Floats) -> None:
        for row in due.nonzero()[0].tolist():
            senses, settings = Senses.of(percept, row), self._settings[row]
            if row not in self._walkers:
                self._walkers[row] = TileWalker(self._build_planner(settings), settings, senses)
            walker = self._walkers[row]
            requests[row] = walker.decide(senses, percept.cues[row])
            if walker.committed and walker.action is not None:
                self.commits[row] = walker.action

    def thought(self, row: int) -> Thought:
        walker = self._walkers.get(row)
        if walker is None or walker.action is None:
            return Thought(_ACTION_NAMES, heading="Action")
        return Thought(_ACTION_NAMES, walker.action, heading=walker.planner.reason)

    def overlay(self, row: int) -> Overlay | None:
        return self._walkers[row].overlay() if row in self._walkers else None
