"""The brain of bodies that play a game: a planner chooses each action, and a walker carries it out."""

import time
from collections.abc import Callable, Sequence
from typing import Any, Protocol

from animats.brains.governor import Governor
from animats.navigation.pilot import AnimatPercept
from planners.base import Planner
from world.core.arrays import Bools, Floats, Words
from world.core.percepts import BrainStatus, PerceptBatch
from world.overlays import Overlay
from world.parameters import Settings

_IDLE_SECONDS = 0.0002


class ActionExecutor(Protocol):
    completed_action: object
    """What the body has just completed, or None. The referee takes it before the next decision."""

    def configure(self, settings: Settings) -> None: ...

    def decide(self, senses: AnimatPercept, cue: Any, /) -> tuple[float, float]:
        """The request."""

    def status(self) -> BrainStatus: ...

    def overlay(self) -> Overlay:
        """In metres."""


ExecutorFactory = Callable[[Any, Any, Settings, AnimatPercept], ActionExecutor]
"""Takes a planner, the game's rules, the settings, and what the body senses at the start."""


class GameBrain:
    def __init__(self, build_executor: ExecutorFactory, streams: Words) -> None:
        self._build_executor = build_executor
        self._seats: list[tuple[Planner[Any, Any], object]] = []
        self._executors: dict[int, ActionExecutor] = {}
        self._governor = Governor(len(streams))
        self.done: set[int] = set()
        self.completed_actions: dict[int, object] = {}
        """By row, what bodies have completed. The referee takes them out."""

    def seat(self, planner: Planner[Any, Any], rules: object) -> None:
        """Give the next row its planner."""
        self._seats.append((planner, rules))

    def configure(self, settings: Sequence[Settings]) -> None:
        self._settings = settings
        self._governor.configure(settings)
        for row, executor in self._executors.items():
            executor.configure(settings[row])

    def decide(self, percept: PerceptBatch, due: Bools, requests: Floats) -> None:
        for row in due.nonzero()[0].tolist():
            senses, (planner, rules) = AnimatPercept.of(percept, row), self._seats[row]
            if row not in self._executors:
                self._executors[row] = self._build_executor(planner, rules, self._settings[row], senses)
            executor = self._executors[row]
            requests[row] = executor.decide(senses, percept.game_percepts[row])
            if executor.completed_action is None:
                _idle(planner)
            else:
                self.completed_actions[row] = executor.completed_action
        self._governor.limit(percept, due, requests)

    def status(self, row: int) -> BrainStatus:
        return self._executors[row].status() if row in self._executors else BrainStatus()

    def overlay(self, row: int) -> Overlay | None:
        return self._executors[row].overlay() if row in self._executors else None


def _idle(planner: Planner[Any, Any]) -> None:
    deadline = time.perf_counter() + _IDLE_SECONDS
    planner.idle(lambda: time.perf_counter() > deadline)
