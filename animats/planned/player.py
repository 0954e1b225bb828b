"""The brain of bodies that play a game: a planner chooses each action, and a walker carries it out."""

import time
from collections.abc import Callable, Sequence
from typing import Any, Protocol

from animats.governor import Governor
from animats.planned.pilot import Senses
from planners.base import Planner
from world.arrays import Bools, Floats, Words
from world.overlays import Overlay
from world.parameters import Settings
from world.percepts import PerceptBatch, Thought

_IDLE_SECONDS = 0.0002


class Walker(Protocol):
    deed: object
    """What the body has just completed, or None. The referee takes it before the next decision."""

    def configure(self, settings: Settings) -> None: ...

    def decide(self, senses: Senses, cue: Any, /) -> tuple[float, float]:
        """The request."""

    def thought(self) -> Thought: ...

    def overlay(self) -> Overlay:
        """In metres."""


WalkerKind = Callable[[Any, Any, Settings, Senses], Walker]
"""Takes a planner, the game's rules, the settings, and what the body senses at the start."""


class PlayerBrain:
    def __init__(self, build_walker: WalkerKind, streams: Words) -> None:
        self._build_walker = build_walker
        self._seats: list[tuple[Planner[Any, Any], object]] = []
        self._walkers: dict[int, Walker] = {}
        self._governor = Governor(len(streams))
        self.done: set[int] = set()
        self.deeds: dict[int, object] = {}
        """By row, what bodies have completed. The referee takes them out."""

    def seat(self, planner: Planner[Any, Any], rules: object) -> None:
        """Give the next row its planner."""
        self._seats.append((planner, rules))

    def configure(self, settings: Sequence[Settings]) -> None:
        self._settings = settings
        self._governor.configure(settings)
        for row, walker in self._walkers.items():
            walker.configure(settings[row])

    def decide(self, percept: PerceptBatch, due: Bools, requests: Floats) -> None:
        for row in due.nonzero()[0].tolist():
            senses, (planner, rules) = Senses.of(percept, row), self._seats[row]
            if row not in self._walkers:
                self._walkers[row] = self._build_walker(planner, rules, self._settings[row], senses)
            walker = self._walkers[row]
            requests[row] = walker.decide(senses, percept.game_percepts[row])
            if walker.deed is None:
                _idle(planner)
            else:
                self.deeds[row] = walker.deed
        self._governor.limit(percept, due, requests)

    def thought(self, row: int) -> Thought:
        return self._walkers[row].thought() if row in self._walkers else Thought()

    def overlay(self, row: int) -> Overlay | None:
        return self._walkers[row].overlay() if row in self._walkers else None


def _idle(planner: Planner[Any, Any]) -> None:
    deadline = time.perf_counter() + _IDLE_SECONDS
    planner.idle(lambda: time.perf_counter() > deadline)
