"""The one run loop. The viewer, `run` and `compare` all step a Simulation."""

from collections.abc import Sequence
from typing import NamedTuple, cast

import numpy as np

from animats import body
from animats.brain import Player
from animats.population import Population
from scenes.measures import MEASURES
from scenes.results import Outcome, Result, result_of, standing_in
from scenes.scene import Scene
from world.arrays import Bools, Floats
from world.kernels import allocating_kernel
from world.physics.bodies import Bodies, X, Y
from world.physics.engine import Physics
from world.placement import CRATE_SIZE, Placement
from world.tiles.game import TileGame
from world.tiles.moves import Costs
from world.zones import Zones, meets_zone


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
        goals = np.array([run.placement.goal_disc for run in runs])
        self.animats = Population(bodies, scene.brain, [run.seed for run in runs], settings, goals)
        boards = [(run.placement.board, run.scene.settings) for run in runs]
        self._games = [TileGame(board, Costs.of(values)) for board, values in boards if board]
        """One for each run, or none. A game has one player, so runs and rows are numbered alike."""
        self.animats.cues += [game.percept for game in self._games]
        self.ticks = 0
        self.results: dict[int, Result] = {}
        """By run, as each one ends."""
        self._limit = scene.ticks
        self._measures = {name: MEASURES[name](bodies, self.animats) for name in scene.measures}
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
        if len(self._goals.edges) and (
            arrived := _arrived(self._goals, bodies.active, bodies.before, bodies.state)
        ):
            self._end(bodies.run[arrived].tolist(), "goal")
        if self._games:
            self._referee()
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

    def measured(self, run: int) -> dict[str, float | None]:
        """A run's measures so far."""
        animats = slice(*self._first_rows[run : run + 2])
        values = {
            name: measure.value(animats, max(self.ticks, 1)) for name, measure in self._measures.items()
        }
        return {**values, **standing_in(self._games[run])} if self._games else values

    def markers(self) -> tuple[Floats, Floats]:
        """Where the first run's remaining items and its homes lie, as rows of x, y."""
        if not (self._games and (grid := self.runs[0].placement.terrain.grid)):
            return np.empty((0, 2)), np.empty((0, 2))
        items, homes = (
            np.argwhere(tiles)[:, ::-1].astype(np.float64)
            for tiles in (self._games[0].items, self._games[0].board.homes)
        )
        return grid.to_metres(items + 0.5), grid.to_metres(homes + 0.5)

    def _referee(self) -> None:
        player = cast(Player, self.animats.brain)
        while player.commits:
            run, action = player.commits.popitem()
            self._games[run].act(action)
            self.animats.cues[run] = self._games[run].percept
            if self._games[run].stopped:
                self._end([run], "done")

    def _end(self, runs: Sequence[int], outcome: Outcome) -> None:
        for run in runs:
            if run not in self.results:
                self.bodies.retire(run)
                scene, seed, _ = self.runs[run]
                self.results[run] = result_of(scene, seed, outcome, self.ticks, self.measured(run))


@allocating_kernel
def _arrived(goals: Zones, active: Bools, before: Floats, state: Floats) -> list[int]:
    return [
        row
        for row in range(len(goals.spans))
        if active[row]
        and meets_zone(goals, row, before[row, X], before[row, Y], state[row, X], state[row, Y])
    ]
