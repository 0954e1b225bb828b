"""The bumper: a contact switch round the front half of the body."""

import numpy as np

from animats.sensors.base import Channel, Features, Sensor


class Bumper(Sensor):
    """An ideal contact switch. It is on while a wall, crate or animat touches the body's front half."""

    channels = (
        Channel(
            "bumped", "whether the front half of the body touches something", dtype=np.bool_, column="bump"
        ),
    )

    def step(self) -> None:
        self.readings["bumped"][...] = self.bodies.bumped[: self.bodies.animats]

    def write_features(self, out: Features) -> None:
        out[:, 0] = self.readings["bumped"]
