"""The navigation stack of one animat: occupancy grid, route planner, pilot and recovery behaviour."""

import math
import random
from enum import IntEnum

from animats import body
from animats.navigation.pilot import AnimatPercept, Pilot
from planners.frontier.overlay import frontier_overlay
from planners.frontier.planner import (
    INFLATION_RADIUS,
    NEAREST_FRONTIER,
    FrontierPlanner,
    FrontierStrategy,
    Goal,
)
from planners.mapping.occupancy import RESOLUTION, OccupancyGrid
from world.overlays import Mark, Overlay
from world.parameters import Settings

_REPLAN_INTERVAL = 1.0  # seconds; frontiers move at every step, but replanning that often gains nothing
_REPLAN_DISTANCE = 0.5  # metres of usable route below which it replans at once
_BACKING_TIME = 0.6  # seconds
_MAX_WAIT = 4.0  # seconds; the wait is random, so that two animats that meet do not deadlock
_BLACKLIST_CLEARS = 2  # for each goal
_ATTEMPTS_PER_TARGET = 3  # recoveries after which the target frontier is blacklisted too
_MIN_NEW_CELLS = 3  # cells to visit before weak walls may be cleared again


class Mode(IntEnum):
    """What a navigator is doing. The values index `MODE_NAMES`."""

    DONE = 0
    BACKING = 1
    TO_GOAL = 2
    EXPLORING = 3


MODE_NAMES = (
    "no way left: stop",
    "stuck or bumped: back off",
    "goal known: head for it",
    "drive to a frontier",
)


class Navigator:
    """Drives one animat to a goal or, if it has none, from frontier to frontier.

    Call `observe` and then `decide` at each decision. When no route is left, `mode` becomes DONE and the
    animat stops. With `retry`, which is for a goal that is known to be reachable, the map must be wrong
    instead: `grid` and `pilot` are replaced with empty ones, and the navigator carries on.
    """

    def __init__(
        self,
        settings: Settings,
        percept: AnimatPercept,
        goal: Goal | None,
        strategy: FrontierStrategy = NEAREST_FRONTIER,
        seed: int = 0,
        *,
        retry: bool = False,
    ) -> None:
        self._settings, self._goal, self._strategy = settings, goal, strategy
        self._seed, self._retry = seed, retry
        self._reset(percept)

    def _reset(self, percept: AnimatPercept) -> None:
        """Start with an empty map around the body."""
        settings, radius = self._settings, self._settings[body.RADIUS]
        self.grid = OccupancyGrid(
            settings[RESOLUTION], radius + INFLATION_RADIUS, percept.x, percept.y, settings[body.DROPOUT]
        )
        self._planner = FrontierPlanner(self.grid, radius, self._strategy)
        self.pilot = Pilot(self.grid, self._planner.costmap, settings)
        self.mode = Mode.TO_GOAL if self._goal else Mode.EXPLORING
        self.plans = self.recoveries = 0
        self._random = random.Random(self._seed)
        self._is_noisy = settings[body.NOISE] > self.grid.resolution / 2
        self._new_cells, self._blacklist_clears_left = _MIN_NEW_CELLS, _BLACKLIST_CLEARS
        self._since_plan, self._backing_for, self._wait = math.inf, 0.0, 0.0

    def configure(self, settings: Settings) -> None:
        self._settings = settings
        self.pilot.configure(settings)

    def set_goal(self, goal: Goal) -> None:
        """Change the goal. The map is kept, and the route and the blacklist are dropped."""
        self._goal, self.mode, self._blacklist_clears_left = goal, Mode.TO_GOAL, _BLACKLIST_CLEARS
        self._planner.clear_blacklist()
        self.pilot.follow(self.pilot.route[:0])

    def observe(self, percept: AnimatPercept) -> None:
        """Add a percept to the map."""
        self.grid.add_scan(*percept.scan)
        self._new_cells += self._planner.mark_visited(percept.x, percept.y)

    def decide(self, percept: AnimatPercept) -> tuple[float, float]:
        """The forward speed and rate of turn to request."""
        limits = self.pilot.limits
        if self.mode == Mode.DONE:
            return 0.0, 0.0
        if (
            self._backing_for <= 0
            and len(self.pilot.route)
            and (self.pilot.is_stuck(percept) or percept.bumped)
        ):
            self._begin_recovery(percept)
        if self._backing_for > 0:
            self.mode, self._backing_for = Mode.BACKING, self._backing_for - limits.period
            return (-limits.radius / 2 if self._backing_for >= self._wait else 0.0), 0.0
        self.mode = Mode.TO_GOAL if self._goal else Mode.EXPLORING
        self._since_plan += limits.period
        if self._needs_plan(percept) and not self._plan(percept):
            self.mode = Mode.DONE
            if self._retry:
                self._reset(percept)
            return 0.0, 0.0
        return self.pilot.drive(percept)

    def overlay(self) -> Overlay:
        return frontier_overlay(self.grid, self._planner.costmap, self.pilot.route)

    def _needs_plan(self, percept: AnimatPercept) -> bool:
        route, due = self.pilot.route, self._since_plan >= _REPLAN_INTERVAL
        if not len(route) or self.pilot.blocked_at < (math.inf if due else _REPLAN_DISTANCE):
            return True
        if (
            math.hypot(route[0, 0] - percept.x, route[0, 1] - percept.y)
            > _REPLAN_DISTANCE + self.grid.resolution
        ):
            return True  # it has been pushed or carried off
        target_seen = (
            not self._goal and self.grid.marks[self.grid.cell_at(*route[-1].tolist())] != Mark.UNKNOWN
        )
        return target_seen and (due or len(route) * self.grid.resolution < _REPLAN_DISTANCE)

    def _plan(self, percept: AnimatPercept) -> bool:
        """Give the pilot a new route. Returns whether there is one."""
        self.plans, self._since_plan = self.plans + 1, 0.0
        route = self._planner.route(percept.x, percept.y, percept.heading, self._goal)
        if route is None and self._relax_map():
            return self._plan(percept)
        self.pilot.follow(self.pilot.route[:0] if route is None else route)
        return route is not None

    def _relax_map(self) -> bool:
        """Clear obstacles that may be false, after a search has failed. Returns whether there were any.

        Noise may have drawn a wall, and whatever blocked a blacklisted spot may have moved on.
        """
        if self._is_noisy and self._new_cells >= _MIN_NEW_CELLS and self.grid.clear_weak_walls():
            self._new_cells = 0
            self._planner.clear_blacklist()
            return True
        if self._blacklist_clears_left and self._planner.clear_blacklist():
            self._blacklist_clears_left -= 1
            return True
        return False

    def _begin_recovery(self, percept: AnimatPercept) -> None:
        """Blacklist the spot ahead, drop the route, and start to back off and wait."""
        route = self.pilot.route
        ahead = min(round(self.pilot.limits.radius / self.grid.resolution), len(route) - 1)
        self._planner.blacklist(*route[ahead].tolist())
        self.recoveries += 1
        if not self._goal and self.recoveries % _ATTEMPTS_PER_TARGET == 0:
            self._planner.blacklist(*route[-1].tolist())
        self.pilot.follow(route[:0])
        self._wait = self._random.uniform(0, _MAX_WAIT)
        self._backing_for = _BACKING_TIME + self._wait
