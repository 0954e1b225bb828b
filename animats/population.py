"""Animats with one kind of brain: whiskers, brain, smoothing and drive, joined."""

from collections.abc import Sequence

import numpy as np

from animats import body, smoothing, whiskers
from animats.brain import PERIOD, BrainKind, ticks_a_decision
from animats.drive import Drive
from world.arrays import Bools, Floats, Ints, Words
from world.kernels import kernel
from world.parameters import Settings
from world.percepts import Percept
from world.physics.bodies import HEADING, Bodies, Y
from world.streams import stream_seed

PARAMETERS = (*whiskers.PARAMETERS, PERIOD, *smoothing.PARAMETERS, *body.PARAMETERS)


class Population:
    """A lone animat is a population of one. `seeds`, `settings` and `goals` are given for each run."""

    def __init__(
        self,
        bodies: Bodies,
        kind: BrainKind,
        seeds: Sequence[int],
        settings: Sequence[Settings],
        goals: Floats,
    ) -> None:
        self._runs: list[int] = bodies.run[: bodies.animats].tolist()
        self._active = bodies.active[: bodies.animats]
        self.whiskers = whiskers.Whiskers(bodies, self._streams(seeds, "sensors"))
        self.brain = kind.build(self._streams(seeds, "brain"))
        self.requests = np.zeros((bodies.animats, 2))
        self.smoothing = smoothing.Smoothing(bodies.animats)
        self._senses = (
            bodies.bumped[: bodies.animats],
            bodies.state[: bodies.animats, HEADING : Y + 1],
            goals[self._runs],
        )
        self.cues: list[object] = []
        self._drive = Drive(bodies)
        self._due = np.empty(bodies.animats, bool)
        self.configure(settings)

    def _streams(self, seeds: Sequence[int], name: str) -> Words:
        numbers_in_run = np.arange(len(self._runs)) - np.searchsorted(self._runs, self._runs)
        pairs = zip(self._runs, numbers_in_run.tolist(), strict=True)
        return np.array([stream_seed(seeds[run], name, number) for run, number in pairs], np.uint64)

    def configure(self, settings: Sequence[Settings]) -> None:
        rows = [settings[run] for run in self._runs]
        for part in (self.whiskers, self.brain, self.smoothing, self._drive):
            part.configure(rows)
        self._periods = np.array([ticks_a_decision(row) for row in rows], np.int64)
        feelers = self.whiskers
        self.percept = Percept(feelers.angles, feelers.fans.ranges, feelers.feels, *self._senses, self.cues)
        feelers.sense()

    def adopt(self, rows: Ints, fresh: "Population") -> None:
        """Put new animats with the same settings in these rows. The brain must have no memory."""
        self.whiskers.adopt(rows, fresh.whiskers)
        self.requests[rows] = self.smoothing.commands[rows] = 0
        self.percept.goals[rows] = fresh.percept.goals

    def act(self, tick: int) -> None:
        """Decide on what was last sensed, and set the bodies' push."""
        _mark_due(tick, self._periods, self._active, self._due)
        self.brain.decide(self.percept, self._due, self.requests)
        self._drive.apply(self.smoothing.blend(self.requests))


@kernel
def _mark_due(tick: int, periods: Ints, active: Bools, due: Bools) -> None:
    for row in range(len(due)):
        due[row] = active[row] and tick % periods[row] == 0
