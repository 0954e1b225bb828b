"""The pose sensor: an animat's exact position and heading."""

import math
from collections.abc import Callable

import numpy as np

from animats.sensors.base import Channel, Features, Sensor
from world.core.arrays import Floats, Words
from world.core.kernels import inlined, kernel
from world.parameters import Settings
from world.physics.bodies import HEADING, Bodies, Y

_HALFWAY = 10.0  # metres: the distance whose feature is 0.5


class PoseSensor(Sensor):
    """An ideal localiser, which reports a copy of the true pose. Recordings hold that pose already."""

    channels = (
        Channel("x", "to the right", "m", -1e8, 1e8, recorded=False),
        Channel("y", "upwards", "m", -1e8, 1e8, recorded=False),
        Channel("heading", "anticlockwise from the x axis, not wrapped", "rad", -1e12, 1e12, recorded=False),
    )

    def __init__(self, bodies: Bodies, streams: Callable[[str], Words]) -> None:
        super().__init__(bodies, streams)
        self._true = bodies.state[: bodies.animats, HEADING : Y + 1].T
        self._copy = np.zeros((3, bodies.animats))
        self.readings.update(zip(("heading", "x", "y"), self._copy, strict=True))

    def step(self) -> None:
        self._copy[...] = self._true

    refresh = step

    @classmethod
    def feature_count(cls, settings: Settings) -> int:
        return 4

    def write_features(self, out: Features) -> None:
        """The cosine and sine of the heading, then x and y."""
        _write_features(self._copy, out)


@inlined
def squashed(metres: float) -> float:
    """Any length as a feature between -1 and 1."""
    return metres / (_HALFWAY + abs(metres))


@kernel
def _write_features(poses: Floats, out: Features) -> None:
    for row in range(len(out)):
        out[row, 0], out[row, 1] = math.cos(poses[0, row]), math.sin(poses[0, row])
        out[row, 2], out[row, 3] = squashed(poses[1, row]), squashed(poses[2, row])
