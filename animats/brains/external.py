"""Brains that do as they are told from outside: by a program, a remote agent or a recording."""

from collections.abc import Callable, Sequence

import numpy as np

from world.core.arrays import Bools, Floats, Words
from world.core.percepts import BrainStatus, PerceptBatch
from world.overlays import Overlay
from world.parameters import Settings
from world.twisty.moves import BelievedMap


class ExternalBrain:
    """A `BatchBrain` that repeats the `commands` that its driver writes. The driver may set the rest too."""

    def __init__(self, streams: Words) -> None:
        self.streams = streams
        self.commands = np.zeros((len(streams), 2))
        self.done: set[int] = set()
        self.reason = ""
        self.drawing: Overlay | None = None
        self.draw: Callable[[int], Overlay | None] = lambda row: self.drawing

    def configure(self, settings: Sequence[Settings]) -> None:
        pass

    def decide(self, percept: PerceptBatch, due: Bools, requests: Floats) -> None:
        np.copyto(requests, self.commands, where=due[:, None])

    def status(self, row: int) -> BrainStatus:
        return BrainStatus(reason=self.reason)

    def overlay(self, row: int) -> Overlay | None:
        return self.draw(row)


class ExternalPlanner:
    """A `Planner` that takes each action from `choose`, which its driver sets. It may set the rest too."""

    def __init__(self, rules: object, settings: Settings, seed: int) -> None:
        self.choose: Callable[[], object] = lambda: None
        self.reason = ""
        self.drawing: Overlay | None = None
        # What the games' measures read from a planner.
        self.believed: BelievedMap | None = None
        self.from_table: int | None = None
        self.from_search: int | None = None

    def believed_map(self) -> BelievedMap | None:
        return self.believed

    def decide(self, percept: object, /) -> object:
        return self.choose()

    def idle(self, interrupted: Callable[[], bool], /) -> None:
        pass

    def overlay(self) -> Overlay:
        return self.drawing or Overlay()
