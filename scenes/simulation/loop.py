"""The one run loop. The viewer, `run` and `compare` all step a Simulation."""

from collections.abc import Sequence
from typing import NamedTuple, cast

import numpy as np

from animats import body
from animats.executors.base import GameBrain
from animats.population import Population
from scenes.definition.scene import Scene
from scenes.games.base import Measured
from scenes.measures import COSTLY, MEASURES, PATH_EFFICIENCY
from scenes.measures.completion import shortfall
from scenes.measures.coverage import Coverage, DeferredCoverage
from scenes.measures.efficiency import path_efficiency
from scenes.simulation.game_runner import GameRunner
from scenes.simulation.results import Result, result_of
from world.core.arrays import Bools, Floats
from world.core.kernels import allocating_kernel
from world.game import Outcome
from world.geometry.placement import CRATE_SIZE, Placement
from world.geometry.zones import Zones, meets_zone
from world.physics.bodies import Bodies, X, Y
from world.physics.engine import Physics


class RunSetup(NamedTuple):
    """What a result is a function of, and the world that follows from it. It is simulated once."""

    scene: Scene
    seed: int
    placement: Placement
    runner: GameRunner | None = None

    @classmethod
    def of(cls, scene: Scene, seed: int) -> "RunSetup":
        if scene.game:
            runner = GameRunner(scene, seed)
            return cls(scene, seed, runner.embodiment.placement, runner)
        return cls(scene, seed, scene.place(seed))


class Simulation:
    """Independent runs in step with each other. They share a brain, measures and tick limit.

    Their worlds, seeds and settings may differ, and no run's result depends on the others.
    """

    def __init__(self, runs: Sequence[RunSetup]) -> None:
        self.runs = list(runs)
        scene, settings = runs[0].scene, [run.scene.settings for run in runs]
        self.bodies = bodies = Bodies(
            [run.placement for run in runs],
            sizes=[(row[body.RADIUS], row[CRATE_SIZE] / 2) for row in settings],
            masses=[(row[body.MASS], row[body.CRATE_MASS]) for row in settings],
        )
        self.physics = Physics(bodies)
        self.goal_discs = goals = np.array([run.placement.goal_disc for run in runs])
        self.animats = Population(bodies, scene.brain, [run.seed for run in runs], settings, goals)
        self._games = [run.runner for run in runs if run.runner]
        """One for each run, or none. A game has one player, so runs and rows are numbered alike."""
        for runner in self._games:
            cast(GameBrain, self.animats.brain).seat(runner.player, runner.game.rules)
            self.animats.game_percepts.append(runner.game.percept)
        self.ticks = 0
        self.carried_at = -1
        """The latest tick in which a game set a body down somewhere else."""
        self.results: dict[int, Result] = {}
        """By run, as each one ends."""
        self._limit = scene.ticks
        self.measures = {
            name: MEASURES[name](bodies, self.animats) for name in scene.measures if name in MEASURES
        }
        explores = scene.brain.explores and any(run.placement.goal.is_empty for run in runs)
        is_unmeasured = explores and "coverage" not in self.measures
        self._deferred = DeferredCoverage(bodies, self.animats) if is_unmeasured else None
        self._first_rows = np.searchsorted(bodies.run[: bodies.animats], range(len(runs) + 1)).tolist()
        self._goals = Zones.of([runs[run].placement.goal for run in bodies.run[: bodies.animats]])

    @property
    def finished(self) -> bool:
        return len(self.results) == len(self.runs)

    def tick(self) -> None:
        """Decide, move, sense, measure and judge."""
        bodies = self.bodies
        self.animats.act(self.ticks)
        decided = self._referee() if self._games else ()
        something_fell = self.physics.advance()
        self.animats.sense()
        self.ticks += 1
        for measure in self.measures.values():
            measure.update()
        if self._deferred:
            self._deferred.update()
        if something_fell:
            self._end(bodies.run[np.flatnonzero(bodies.fallen[: bodies.animats])].tolist(), "dead")
        if len(self._goals.edges) and (
            arrived := _arrived(self._goals, bodies.active, bodies.previous_state, bodies.state)
        ):
            self._end(bodies.run[arrived].tolist(), "goal")
        for run, outcome in decided:
            self._end([run], outcome)
        if done := self.animats.brain.done:
            self._end(
                [
                    run
                    for run in range(len(self.runs))
                    if done.issuperset(range(*self._first_rows[run : run + 2]))
                ],
                "done",
            )
        if self.ticks == self._limit:
            self.stop("timeout")

    def stop(self, outcome: Outcome = "interrupted") -> None:
        """End all the runs that are still going."""
        self._end(range(len(self.runs)), outcome)

    def finish(self) -> list[Result]:
        while not self.finished:
            self.tick()
        return [self.results[run] for run in range(len(self.runs))]

    def retune(self, run: int, scene: Scene) -> None:
        """Carry on a run with other values for its live parameters."""
        if self._deferred:
            self._deferred.catch_up()
        self.runs[run] = self.runs[run]._replace(scene=scene)
        self.animats.configure([run.scene.settings for run in self.runs])

    def age(self, run: int) -> int:
        """The ticks since a run began."""
        return self.ticks

    def measured(self, run: int, costly: bool = True) -> Measured:
        """A run's measures so far. Those that may take milliseconds are left out unless `costly`."""
        animats = slice(*self._first_rows[run : run + 2])
        values = {
            name: measure.value(animats, max(self.age(run), 1))
            for name, measure in self.measures.items()
            if costly or name not in COSTLY
        }
        return {**values, **self._games[run].standing(costly)} if self._games else values

    def _referee(self) -> list[tuple[int, Outcome]]:
        """Hand the games what the bodies have done. Returns the runs whose games are then over."""
        completed_actions, decided = cast(GameBrain, self.animats.brain).completed_actions, []
        while completed_actions:
            run, completed_action = completed_actions.popitem()
            runner = self._games[run]
            action = runner.embodiment.action_for(
                completed_action, *self.bodies.state[run, X : Y + 1].tolist()
            )
            if action is None:
                continue
            runner.act(action)
            if terrain := runner.embodiment.follow(action):
                self.physics.change_terrain(run, terrain, *runner.embodiment.pose())
                self.animats.smoothing.commands[run], self.carried_at = 0, self.ticks + 1
            self.animats.game_percepts[run] = runner.game.percept
            if outcome := runner.game.outcome:
                decided.append((run, outcome))
        return decided

    def _end(self, runs: Sequence[int], outcome: Outcome) -> None:
        for run in runs:
            if run not in self.results:
                self.bodies.deactivate(run)
                (scene, seed, placement, _), measured = self.runs[run], dict(self.measured(run))
                if PATH_EFFICIENCY in scene.measures and not placement.goal.is_empty:
                    journey = scene.settings[body.RADIUS], measured["distance"] or 0, outcome == "goal"
                    measured[PATH_EFFICIENCY] = path_efficiency(placement, *journey)
                undone = self._shortfall(run) if outcome == "done" else ""
                self.results[run] = result_of(scene, seed, outcome, self.age(run), measured, undone)

    def _shortfall(self, run: int) -> str:
        scene, _, placement, runner = self.runs[run]
        if runner:
            return runner.shortfall()
        swept = None
        if placement.goal.is_empty:
            coverage = self._deferred.catch_up() if self._deferred else self.measures.get("coverage")
            if coverage is None:  # the scene sets no task, so the brain alone knows what it set out to do
                return ""
            swept = cast(Coverage, coverage).swept(run)
        return shortfall(self.bodies, run, placement, scene.settings, swept)


@allocating_kernel
def _arrived(goals: Zones, active: Bools, before: Floats, state: Floats) -> list[int]:
    return [
        row
        for row in range(len(goals.spans))
        if active[row]
        and meets_zone(goals, row, before[row, X], before[row, Y], state[row, X], state[row, Y])
    ]
