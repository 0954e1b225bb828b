"""Users' brains, behind the interfaces that the simulation calls."""

from collections.abc import Callable, Sequence
from typing import Any

import numpy as np

from animats.custom.activity import ACTIVITY
from animats.custom.base import Body, Brain, Player, PopulationBrain, UserBrain
from animats.custom.errors import BrainError, raised, returned
from animats.custom.loading import BrainSource, declared_by
from animats.custom.percepts import COMMAND_WANTED, MOST, PerceptSplitter, as_command, body_of, copy_of
from world.core.arrays import Bools, Floats, Words
from world.core.percepts import BrainStatus, PerceptBatch
from world.overlays import Overlay
from world.parameters import Settings

_FAILURES = Exception, SystemExit
_MOST_SHOWN = 20


class _Adapter:
    def __init__(self, source: BrainSource) -> None:
        self._name, self._class = source.name, source.load()
        self._parameters = declared_by(self._class)
        self._tick = -1
        self.done: set[int] = set()

    def _guarded(self, when: str, call: Callable[[], Any]) -> Any:
        ACTIVITY.enter()
        try:
            value = call()
        except _FAILURES as error:
            ACTIVITY.leave()
            raise raised(self._name, when, error) from None
        ACTIVITY.leave()  # not in a `finally`: any other exception ends the process, and is the brain's doing
        return value

    def _status(self, mind: UserBrain, row: int | None = None) -> BrainStatus:
        """The numbers and switches that a brain keeps in its attributes are shown as its working memory."""
        memory: dict[str, float | bool | None] = {}
        for name, value in vars(mind).items():
            if row is not None and isinstance(value, np.ndarray) and value.ndim == 1 and row < len(value):
                value = value[row]
            value = value.item() if isinstance(value, np.generic) else value
            if isinstance(value, int | float) and name not in self._parameters and not name.startswith("_"):
                memory[name] = value if abs(value) < MOST**2 else None
        return BrainStatus(memory=dict(list(memory.items())[:_MOST_SHOWN]), reason=str(mind.reason))


class BrainAdapter(_Adapter):
    def __init__(self, source: BrainSource, streams: Words) -> None:
        super().__init__(source)
        self._brains: list[Brain] = [self._guarded("to start", self._class) for _ in streams]
        for brain, seed in zip(self._brains, streams.tolist(), strict=True):
            brain.random = np.random.default_rng(seed)
        self._started = False

    def configure(self, settings: Sequence[Settings]) -> None:
        self._settings = settings
        self._splitter: PerceptSplitter | None = None
        for brain, row in zip(self._brains, settings, strict=True):
            vars(brain).update(
                {name: row[each] for name, each in self._parameters.items()}, body=body_of(row)
            )
            if not self._started:
                self._guarded("to start", brain.start)
        self._started = True

    def decide(self, percept: PerceptBatch, due: Bools, requests: Floats) -> None:
        self._tick += 1
        if self._splitter is None:
            self._splitter = PerceptSplitter(self._settings, percept)
        sensed = self._splitter.rows(self._tick)
        for row, is_due in enumerate(due.tolist()):
            if is_due:
                brain = self._brains[row]
                ACTIVITY.enter()
                try:
                    given = brain.decide(sensed[row])
                except _FAILURES as error:
                    raise raised(self._name, f"at tick {self._tick}", error) from None
                if not (command := as_command(given)):
                    raise returned(self._name, f"at tick {self._tick}", given, COMMAND_WANTED)
                requests[row, 0], requests[row, 1] = command
                if brain.done:
                    self.done.add(row)
        ACTIVITY.leave()

    def status(self, row: int) -> BrainStatus:
        return self._status(self._brains[row])

    def overlay(self, row: int) -> None:
        return None


class PopulationAdapter(_Adapter):
    def __init__(self, source: BrainSource, streams: Words) -> None:
        super().__init__(source)
        self._brain: PopulationBrain = self._guarded("to start", self._class)
        self._brain.randoms = [np.random.default_rng(seed) for seed in streams.tolist()]
        self._brain.done = np.zeros(len(streams), bool)
        self._started = False

    def configure(self, settings: Sequence[Settings]) -> None:
        values = {name: np.array([row[each] for row in settings]) for name, each in self._parameters.items()}
        vars(self._brain).update(values, body=Body(*np.array([body_of(row) for row in settings]).T))
        if not self._started:
            self._started = True
            self._guarded("to start", self._brain.start)

    def decide(self, percept: PerceptBatch, due: Bools, requests: Floats) -> None:
        self._tick += 1
        if not due.any():
            return
        when, percepts = f"at tick {self._tick}", copy_of(percept, self._tick, due)
        given = self._guarded(when, lambda: self._brain.decide(percepts))
        try:
            commands = np.asarray(given, np.float64)
        except (TypeError, ValueError):
            commands = np.empty(0)
        if commands.shape != requests.shape:
            raise returned(
                self._name, when, getattr(given, "shape", given), f"the shape should be {requests.shape}"
            )
        if (broken := due & ~(abs(commands) < MOST).all(axis=1)).any():
            raise returned(self._name, when, commands[broken][0].tolist(), COMMAND_WANTED)
        np.copyto(requests, commands, where=due[:, None])
        self.done.update(np.flatnonzero(self._brain.done & due).tolist())

    def status(self, row: int) -> BrainStatus:
        return self._status(self._brain, row)

    def overlay(self, row: int) -> None:
        return None


class PlayerAdapter(_Adapter):
    """A planner. What it returns has yet to be checked against the game."""

    def __init__(self, source: BrainSource, rules: object, settings: Settings, seed: int) -> None:
        super().__init__(source)
        self._player: Player = self._guarded("to start", self._class)
        values = {name: settings[each] for name, each in self._parameters.items()}
        vars(self._player).update(values, rules=rules, random=np.random.default_rng(seed))
        self._guarded("to start", self._player.start)

    @property
    def reason(self) -> str:
        return str(self._player.reason)

    def decide(self, percept: object, /) -> object:
        self._tick += 1
        return self._guarded(f"at action {self._tick}", lambda: self._player.decide(percept))

    def idle(self, interrupted: Callable[[], bool], /) -> None:
        self._guarded(f"while idle after action {self._tick}", lambda: self._player.idle(interrupted))

    def overlay(self) -> Overlay:
        drawn = self._guarded(f"to draw after action {self._tick}", self._player.overlay)
        if not isinstance(drawn, Overlay):
            raise BrainError(f"{self._name}: overlay returned {drawn!r:.80}; it should return an Overlay")
        return drawn
