"""Observations and actions in free-form worlds, for any number of runs at once."""

import math
from itertools import accumulate, pairwise

import numpy as np
from gymnasium.spaces import Box
from numpy.typing import ArrayLike, NDArray

from animats.custom.percepts import body_of
from animats.sensors import SENSORS
from animats.sensors.pose import squashed
from scenes.simulation.loop import Simulation
from world.core.arrays import Floats
from world.core.errors import UserError
from world.core.kernels import kernel
from world.geometry.placement import ANIMATS, GOAL
from world.parameters import Settings

Observations = NDArray[np.float32]

_GOAL_FEATURES = 3


class ContinuousSpaces:
    """The numbers of a run's animats lie one after the other, since most libraries want flat spaces."""

    def __init__(self, settings: Settings) -> None:
        body, animats = body_of(settings), settings[ANIMATS]
        self._limits = np.array([body.speed, body.turn_rate])
        ends = [0, *accumulate(sensor.feature_count(settings) for sensor in SENSORS.values())]
        self._columns = [np.s_[:, start:end] for start, end in pairwise(ends)]
        self._has_goal = settings[GOAL]
        self._width = ends[-1] + _GOAL_FEATURES * self._has_goal
        self.observation_space = Box(-1, 1, (animats * self._width,), np.float32)
        self.action_space = Box(-1, 1, (animats * 2,), np.float32)

    def commands(self, actions: ArrayLike, *runs: int) -> Floats:
        """A row for each animat. `runs` is the leading shape of `actions`: none for one run's."""
        shape = (*runs, *self.action_space.shape)
        try:
            shares = np.asarray(actions, np.float64)
        except (TypeError, ValueError):
            raise UserError(f"actions should be numbers, in the shape {shape}") from None
        if shares.shape != shape:
            raise UserError(f"actions should have the shape {shape}, not {shares.shape}")
        commands = np.empty((shares.size // 2, 2))
        if not _scale(shares.reshape(-1, 2).copy(), self._limits, commands):
            raise UserError("an action holds NaN")
        return commands

    def observe(self, simulation: Simulation) -> Observations:
        """A row for each run. It is made from the percept alone."""
        percept = simulation.animats.percept
        seen = np.empty((len(percept.goals), self._width), np.float32)
        for sensor, columns in zip(simulation.animats.sensors.values(), self._columns, strict=False):
            sensor.write_features(seen[columns])
        if self._has_goal:
            _write_goal_features(percept.x, percept.y, percept.heading, percept.goals, seen)
        return seen.reshape(len(simulation.runs), -1)


@kernel
def _scale(shares: Floats, limits: Floats, commands: Floats) -> bool:
    """Returns whether all are numbers."""
    for row in range(len(shares)):
        for axis in range(2):
            if math.isnan(shares[row, axis]):
                return False
            commands[row, axis] = min(max(shares[row, axis], -1.0), 1.0) * limits[axis]
    return True


@kernel
def _write_goal_features(xs: Floats, ys: Floats, headings: Floats, goals: Floats, seen: Observations) -> None:
    """The last three columns: the goal's direction in the body's frame, and its distance."""
    for row in range(len(seen)):
        cos, sin = math.cos(headings[row]), math.sin(headings[row])
        dx, dy = goals[row, 0] - xs[row], goals[row, 1] - ys[row]
        distance = math.hypot(dx, dy) + 1e-12
        seen[row, -3], seen[row, -2] = (dx * cos + dy * sin) / distance, (dy * cos - dx * sin) / distance
        seen[row, -1] = squashed(distance)
