"""The bumper: a contact switch round the front half of the body."""

from collections.abc import Sequence

import numpy as np

from animats.sensors.base import Channel, Features, Sensor
from world.parameters import Settings


class Bumper(Sensor):
    """An ideal contact switch. It is on while a wall, crate or animat touches the body's front half."""

    channels = (
        Channel(
            "bumped", "whether the front half of the body touches something", dtype=np.bool_, column="bump"
        ),
    )

    def configure(self, settings: Sequence[Settings]) -> None:
        # Copying between memoryviews takes half of numpy's time for a few rows.
        self._true, self._copy = self.bodies.bumped[: self.bodies.animats].data, self.readings["bumped"].data

    def step(self) -> None:
        self._copy[:] = self._true

    def write_features(self, out: Features) -> None:
        out[:, 0] = self.readings["bumped"]
