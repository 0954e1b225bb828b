"""The one run loop. The viewer, `run` and `compare` all step a Simulation."""

from collections.abc import Sequence
from typing import Literal, NamedTuple

import numpy as np

from animats import body
from animats.population import Population
from scenes.measures import MEASURES
from scenes.scene import Scene
from world.arrays import Bools, Floats
from world.kernels import allocating_kernel
from world.physics.bodies import Bodies, X, Y
from world.physics.engine import Physics
from world.placement import CRATE_SIZE, Placement
from world.zones import Zones, in_zone

Outcome = Literal["goal", "done", "dead", "timeout"]
Result = dict[str, str | int | float | None]


class Run(NamedTuple):
    """What a result is a function of, and the world that follows from it."""

    scene: Scene
    seed: int
    placement: Placement

    @classmethod
    def of(cls, scene: Scene, seed: int) -> "Run":
        return cls(scene, seed, scene.place(seed))


class Simulation:
    """Independent runs in step with each other. They share a brain, measures and tick limit.

    Their worlds, seeds and settings may differ, and no run's result depends on the others.
    """

    def __init__(self, runs: Sequence[Run]) -> None:
        self.runs = list(runs)
        scene, settings = runs[0].scene, [run.scene.settings for run in runs]
        self.bodies = bodies = Bodies(
            [run.placement for run in runs],
            sizes=[(row[body.RADIUS], row[CRATE_SIZE] / 2) for row in settings],
            masses=[(row[body.MASS], row[body.CRATE_MASS]) for row in settings],
        )
        self.physics = Physics(bodies)
        self.animats = Population(bodies, scene.brain, [run.seed for run in runs], settings)
        self.ticks = 0
        self.results: dict[int, Result] = {}
        """By run, as each one ends."""
        self._limit = scene.ticks
        self._measures = {name: MEASURES[name](bodies) for name in scene.measures}
        self._first_rows = np.searchsorted(bodies.run[: bodies.animats], range(len(runs) + 1)).tolist()
        self._goals = Zones.of([runs[run].placement.goal for run in bodies.run[: bodies.animats]])

    @property
    def finished(self) -> bool:
        return len(self.results) == len(self.runs)

    def tick(self) -> None:
        """Decide, move, sense, measure and judge."""
        bodies = self.bodies
        self.animats.act(self.ticks)
        something_fell = self.physics.advance()
        self.animats.whiskers.sense()
        self.ticks += 1
        for measure in self._measures.values():
            measure.update()
        if something_fell:
            self._end(bodies.run[np.flatnonzero(bodies.fallen[: bodies.animats])].tolist(), "dead")
        if len(self._goals.edges) and (arrived := _arrived(self._goals, bodies.active, bodies.state)):
            self._end(bodies.run[arrived].tolist(), "goal")
        if self.ticks == self._limit:
            self.stop()

    def stop(self) -> None:
        """Time is up for all the runs that are still going."""
        self._end(range(len(self.runs)), "timeout")

    def finish(self) -> list[Result]:
        while not self.finished:
            self.tick()
        return [self.results[run] for run in range(len(self.runs))]

    def retune(self, run: int, scene: Scene) -> None:
        """Carry on a run with other values for its live parameters."""
        self.runs[run] = self.runs[run]._replace(scene=scene)
        self.animats.configure([run.scene.settings for run in self.runs])

    def measured(self, run: int) -> dict[str, float]:
        """A run's measures so far."""
        animats = slice(*self._first_rows[run : run + 2])
        return {name: measure.value(animats, max(self.ticks, 1)) for name, measure in self._measures.items()}

    def markers(self) -> tuple[Floats, Floats]:
        """Where the first run's remaining items and its homes lie, as rows of x, y."""
        return np.empty((0, 2)), np.empty((0, 2))

    def _end(self, runs: Sequence[int], outcome: Outcome) -> None:
        for run in runs:
            if run not in self.results:
                scene, seed, _ = self.runs[run]
                self.results[run] = {
                    "scene": scene.name,
                    "map": str(scene.map) if scene.map else None,
                    "brain": scene.spec,
                    "seed": seed,
                    "outcome": outcome,
                    "ticks": self.ticks,
                    **self.measured(run),
                }
                self.bodies.retire(run)


@allocating_kernel
def _arrived(goals: Zones, active: Bools, state: Floats) -> list[int]:
    return [
        row
        for row in range(len(goals.spans))
        if active[row] and in_zone(goals, row, state[row, X], state[row, Y])
    ]
