"""Observations and actions in free-form worlds, for any number of runs at once."""

import math

import numpy as np
from gymnasium.spaces import Box
from numpy.typing import ArrayLike, NDArray

from animats import whiskers
from animats.custom.percepts import body_of
from scenes.simulation import Simulation
from world.arrays import Bools, Floats
from world.errors import UserError
from world.kernels import inlined, kernel
from world.parameters import Settings
from world.placement import ANIMATS, GOAL

Observations = NDArray[np.float32]

_HALFWAY = 10.0  # metres: the distance that reads 0.5
_OWN_STATE, _OF_GOAL = 5, 3


class Steering:
    """The numbers of a run's animats lie one after the other, since most libraries want flat spaces."""

    def __init__(self, settings: Settings) -> None:
        body, animats = body_of(settings), settings[ANIMATS]
        self._limits = np.array([body.speed, body.turn_rate])
        self._lengths = whiskers.layout(settings)[1].copy()
        self._width = len(self._lengths) + _OWN_STATE + _OF_GOAL * settings[GOAL]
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
        seen = np.empty((len(percept.ranges), self._width), np.float32)
        _describe(percept.ranges, self._lengths, percept.bumped, percept.poses, percept.goals, seen)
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


@inlined
def _squashed(metres: float) -> float:
    return metres / (_HALFWAY + abs(metres))


@kernel
def _describe(
    ranges: Floats, lengths: Floats, bumped: Bools, poses: Floats, goals: Floats, seen: Observations
) -> None:
    count = len(lengths)
    for row in range(len(seen)):
        for whisker in range(count):
            seen[row, whisker] = ranges[row, whisker] / lengths[whisker]
        cos, sin, x, y = math.cos(poses[row, 0]), math.sin(poses[row, 0]), poses[row, 1], poses[row, 2]
        seen[row, count], seen[row, count + 1], seen[row, count + 2] = bumped[row], cos, sin
        seen[row, count + 3], seen[row, count + 4] = _squashed(x), _squashed(y)
        if seen.shape[1] > count + _OWN_STATE:
            dx, dy = goals[row, 0] - x, goals[row, 1] - y
            distance = math.hypot(dx, dy) + 1e-12
            seen[row, -3], seen[row, -2] = (dx * cos + dy * sin) / distance, (dy * cos - dx * sin) / distance
            seen[row, -1] = _squashed(distance)
