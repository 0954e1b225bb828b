"""One animat's map, planner and pilot, working together."""

import math
import random
from enum import IntEnum

from animats import body
from animats.navigation.pilot import AnimatPercept, Pilot
from planners.frontier.overlay import overlay_of
from planners.frontier.planner import COMFORT, FrontierPlanner, Goal, Strategy
from planners.mapping.occupancy import RESOLUTION, OccupancyGrid
from world.overlays import Mark, Overlay
from world.parameters import Settings

_REPLAN_INTERVAL = 1.0  # seconds; a frontier recedes at every step, and searching that often gains nothing
_URGENT = 0.5  # metres of open route, below which it replans at once
_BACKING_TIME = 0.6
_LONGEST_WAIT = 4.0  # seconds, drawn at random, so that of two animats that meet one goes first
_RETRIES = 2
_TRIES_A_TARGET = 3
_NEW_GROUND = 3  # cells to have trodden before it doubts its map again


class Mode(IntEnum):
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
    def __init__(
        self, settings: Settings, strategy: Strategy, senses: AnimatPercept, goal: Goal | None, seed: int
    ) -> None:
        radius = settings[body.RADIUS]
        self.grid = OccupancyGrid(
            settings[RESOLUTION], radius + COMFORT, senses.x, senses.y, settings[body.DROPOUT]
        )
        self._planner = FrontierPlanner(self.grid, radius, strategy)
        self.pilot = Pilot(self.grid, self._planner.tolls, settings)
        self._goal, self._random = goal, random.Random(seed)
        self._is_noisy = settings[body.NOISE] > self.grid.resolution / 2
        self._new_ground = _NEW_GROUND
        self.mode = Mode.TO_GOAL if goal else Mode.EXPLORING
        self._wait = 0.0
        self.plans = self.recoveries = 0
        self._since_plan, self._backing_for, self._retries = math.inf, 0.0, _RETRIES

    def head_for(self, goal: Goal) -> None:
        """Make for another goal, over the same map."""
        self._goal, self.mode, self._retries = goal, Mode.TO_GOAL, _RETRIES
        self._planner.forgive()
        self.pilot.follow(self.pilot.route[:0])

    def observe(self, senses: AnimatPercept) -> None:
        self.grid.add_scan(*senses[:6])
        self._new_ground += self._planner.tread(senses.x, senses.y)

    def decide(self, senses: AnimatPercept) -> tuple[float, float]:
        """The request, after `observe`."""
        limits = self.pilot.limits
        if self.mode == Mode.DONE:
            return 0.0, 0.0
        if (
            self._backing_for <= 0
            and len(self.pilot.route)
            and (self.pilot.is_stuck(senses) or senses.bumped)
        ):
            self._give_way(senses)
        if self._backing_for > 0:
            self.mode, self._backing_for = Mode.BACKING, self._backing_for - limits.period
            return (-limits.radius / 2 if self._backing_for >= self._wait else 0.0), 0.0
        self.mode = Mode.TO_GOAL if self._goal else Mode.EXPLORING
        self._since_plan += limits.period
        if self._needs_plan(senses) and not self._plan(senses):
            self.mode = Mode.DONE
            return 0.0, 0.0
        return self.pilot.drive(senses)

    def overlay(self) -> Overlay:
        return overlay_of(self.grid, self._planner.tolls, self.pilot.route)

    def _needs_plan(self, senses: AnimatPercept) -> bool:
        route, due = self.pilot.route, self._since_plan >= _REPLAN_INTERVAL
        if not len(route) or self.pilot.open_for < (math.inf if due else _URGENT):
            return True
        if math.hypot(route[0, 0] - senses.x, route[0, 1] - senses.y) > _URGENT + self.grid.resolution:
            return True  # it has been pushed or carried off
        found_out = not self._goal and self.grid.marks[self.grid.cell_at(*route[-1].tolist())] != Mark.UNKNOWN
        return found_out and (due or len(route) * self.grid.resolution < _URGENT)

    def _plan(self, senses: AnimatPercept) -> bool:
        self.plans, self._since_plan = self.plans + 1, 0.0
        route = self._planner.route(senses.x, senses.y, senses.heading, self._goal)
        if route is None and self._think_again():
            return self._plan(senses)
        self.pilot.follow(self.pilot.route[:0] if route is None else route)
        return route is not None

    def _think_again(self) -> bool:
        """Before giving up: noise may have drawn a wall, or what stopped it may have moved on."""
        if self._is_noisy and self._new_ground >= _NEW_GROUND and self.grid.forget_weak_walls():
            self._new_ground = 0
            self._planner.forgive()
            return True
        if self._retries and self._planner.forgive():
            self._retries -= 1
            return True
        return False

    def _give_way(self, senses: AnimatPercept) -> None:
        route = self.pilot.route
        ahead = min(round(self.pilot.limits.radius / self.grid.resolution), len(route) - 1)
        self._planner.shun(*route[ahead].tolist())
        self.recoveries += 1
        if not self._goal and self.recoveries % _TRIES_A_TARGET == 0:
            self._planner.shun(*route[-1].tolist())
        self.pilot.follow(route[:0])
        self._wait = self._random.uniform(0, _LONGEST_WAIT)
        self._backing_for = _BACKING_TIME + self._wait


class Courier:
    def __init__(self, settings: Settings, senses: AnimatPercept, goal: Goal) -> None:
        self._settings, self._goal = settings, goal
        self._forget_map(senses)

    def configure(self, settings: Settings) -> None:
        self._settings = settings
        self.navigator.pilot.configure(settings)

    def send(self, goal: Goal) -> None:
        self._goal = goal
        self.navigator.head_for(goal)

    def drive(self, senses: AnimatPercept) -> tuple[float, float]:
        """The request, once `navigator` has observed."""
        request = self.navigator.decide(senses)
        if self.navigator.mode == Mode.DONE:  # the game says that there is a way, so the map is wrong
            self._forget_map(senses)
        return request

    def _forget_map(self, senses: AnimatPercept) -> None:
        self.navigator = Navigator(self._settings, Strategy(), senses, self._goal, seed=0)
