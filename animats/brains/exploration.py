"""The brains that explore free-form worlds: by plan alone, or by following walls first."""

import math
from collections.abc import Callable, Sequence
from dataclasses import replace

import numpy as np

from animats.brains.base import BatchBrain
from animats.brains.governor import Governor
from animats.navigation.navigator import MODE_NAMES, Mode, Navigator
from animats.navigation.pilot import AnimatPercept
from planners.frontier.planner import Strategy
from world.core.arrays import Bools, Floats, Words
from world.core.percepts import BrainStatus, Gauge, PerceptBatch
from world.overlays import Overlay
from world.parameters import Parameter, Settings

PATIENCE = Parameter(
    "hybrid.patience", 4.0, "How far it retraces its own track before the planner takes over", "m", 1, 100
)
_STRETCH = 0.5  # metres


class ExplorationBrain:
    def __init__(self, strategy: Callable[[Settings], Strategy], streams: Words) -> None:
        self._strategy, self._seeds = strategy, streams.tolist()
        self._navigators: dict[int, Navigator] = {}
        self._governor = Governor(len(streams))
        self.done: set[int] = set()

    def configure(self, settings: Sequence[Settings]) -> None:
        self._settings = settings
        self._governor.configure(settings)
        for row, navigator in self._navigators.items():
            navigator.pilot.configure(settings[row])

    def decide(self, percept: PerceptBatch, due: Bools, requests: Floats) -> None:
        for row in due.nonzero()[0].tolist():
            senses = self.observe(percept, row)
            requests[row] = self._navigators[row].decide(senses)
            if self._navigators[row].mode == Mode.DONE:
                self.done.add(row)
        self._governor.limit(percept, due, requests)

    def observe(self, percept: PerceptBatch, row: int) -> AnimatPercept:
        """Add what one animat senses to its map."""
        senses = AnimatPercept.of(percept, row)
        if row not in self._navigators:
            settings, (x, y, radius) = self._settings[row], percept.goals[row].tolist()
            goal = (x, y, radius) if radius else None
            self._navigators[row] = Navigator(
                settings, self._strategy(settings), senses, goal, self._seeds[row]
            )
        self._navigators[row].observe(senses)
        return senses

    def status(self, row: int) -> BrainStatus:
        if not (navigator := self._navigators.get(row)):
            return BrainStatus(MODE_NAMES, heading="What it is doing")
        grid, route = navigator.grid, navigator.pilot.route
        memory: dict[str, float | bool | None] = {
            "route, m": float(np.hypot(*np.diff(route, axis=0).T).sum()),
            "route cut": navigator.pilot.open_for < math.inf,
            "plans": navigator.plans,
            "recoveries": navigator.recoveries,
            "cell, m": grid.resolution,
        }
        return BrainStatus(MODE_NAMES, navigator.mode, memory, heading="What it is doing")

    def overlay(self, row: int) -> Overlay | None:
        return self._navigators[row].overlay() if row in self._navigators else None


class _Track:
    """Notices circling: passing the same places in the same direction again."""

    def __init__(self) -> None:
        self._passed: set[tuple[int, int, int]] = set()
        self._recent: list[tuple[int, int, int]] = []
        self.retraced = 0.0

    def add(self, senses: AnimatPercept) -> None:
        quarter = round(senses.heading / (math.pi / 2)) % 4
        place = math.floor(senses.x / _STRETCH), math.floor(senses.y / _STRETCH), quarter
        if place not in self._recent:
            # Noise takes it a little off its old track now and then, which should not start the count afresh.
            self.retraced = max(self.retraced + (_STRETCH if place in self._passed else -_STRETCH), 0)
            self._passed.add(place)
            self._recent = [*self._recent[-2:], place]


class HybridBrain:
    """A reactive brain drives while the map fills. Once it goes round in circles, the planner takes over."""

    def __init__(
        self,
        reactive: Callable[[Words], BatchBrain],
        planned: Callable[[Words], ExplorationBrain],
        streams: Words,
    ) -> None:
        self._reactive, self._planned = reactive(streams), planned(streams)
        self._tracks = [_Track() for _ in streams]
        self._handed_over = np.zeros(len(streams), bool)
        self.done = self._planned.done

    def configure(self, settings: Sequence[Settings]) -> None:
        self._settings = settings
        self._reactive.configure(settings)
        self._planned.configure(settings)

    def decide(self, percept: PerceptBatch, due: Bools, requests: Floats) -> None:
        self._planned.decide(percept, due & self._handed_over, requests)
        if (following := due & ~self._handed_over).any():
            self._reactive.decide(percept, following, requests)
            for row in following.nonzero()[0].tolist():
                self._tracks[row].add(self._planned.observe(percept, row))
                self._handed_over[row] = self._tracks[row].retraced >= self._settings[row][PATIENCE]

    def status(self, row: int) -> BrainStatus:
        if self._handed_over[row]:
            return self._planned.status(row)
        status = self._reactive.status(row)
        retraced = Gauge("retrace", self._tracks[row].retraced, self._settings[row][PATIENCE])
        return replace(status, gauges=(*status.gauges, retraced))

    def overlay(self, row: int) -> Overlay | None:
        return self._planned.overlay(row)
