"""Rewards in free-form worlds. Each is the change in a run's standing, so no round trip gains anything."""

from collections.abc import Callable
from typing import NamedTuple, cast

import numpy as np

from scenes.definition.scene import Scene
from scenes.measures.coverage import Coverage
from scenes.measures.wall_followed import WallFollowed
from scenes.simulation.loop import Simulation
from world.core.arrays import Floats, Ints
from world.geometry.placement import GOAL
from world.physics.bodies import X, Y

COLLISION = -0.25
FALL = -20.0
ARRIVAL = 20.0


class Reward(NamedTuple):
    progress: Callable[[Simulation], Floats]
    """By run."""
    measures: tuple[str, ...] = ()
    """Those that `progress` reads."""
    arrival: float = 0.0

    def total(self, simulation: Simulation) -> Floats:
        """By run, what has been earned so far, give or take a constant."""
        bodies = simulation.bodies
        collisions = _by_run(simulation, bodies.collisions[: bodies.animats])
        total = self.progress(simulation) + COLLISION * collisions
        for run, result in simulation.results.items():
            total[run] += {"dead": FALL, "goal": self.arrival}.get(str(result["outcome"]), 0.0)
        return total


def _by_run(simulation: Simulation, by_animat: Floats | Ints) -> Floats:
    sums: Floats = by_animat.reshape(len(simulation.runs), -1).sum(axis=1, dtype=float)
    return sums


def _wall_followed(simulation: Simulation) -> Floats:
    return _by_run(simulation, cast(WallFollowed, simulation.measures["wall_followed"]).by_animat())


def _floor_swept(simulation: Simulation) -> Floats:
    return cast(Coverage, simulation.measures["coverage"]).areas_swept()


def _nearness_of_goal(simulation: Simulation) -> Floats:
    bodies = simulation.bodies
    offsets = (
        simulation.goal_discs[bodies.run[: bodies.animats], :2] - bodies.state[: bodies.animats, X : Y + 1]
    )
    return -_by_run(simulation, np.hypot(offsets[:, 0], offsets[:, 1]))


REWARDS = {
    "follow": Reward(_wall_followed, ("wall_followed",)),
    "cover": Reward(_floor_swept, ("coverage",)),
    "goal": Reward(_nearness_of_goal, arrival=ARRIVAL),
}


def default_reward(scene: Scene) -> str:
    return "goal" if scene.settings[GOAL] else "cover" if "coverage" in scene.measures else "follow"
