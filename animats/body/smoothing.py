"""An exponential moving average between what a brain requests and what the drive is told."""

from collections.abc import Sequence

import numpy as np

from world.core.arrays import Floats
from world.core.kernels import kernel
from world.parameters import Parameter, Settings, column

FORWARD_WEIGHT = Parameter(
    "smoothing.forward",
    0.5,
    "The old forward command's weight in each tick's average; 0 for none",
    "",
    0,
    0.98,
)
TURN_WEIGHT = Parameter("smoothing.turn", 0.2, "The same for turning", "", 0, 0.98)
PARAMETERS = (FORWARD_WEIGHT, TURN_WEIGHT)


class Smoothing:
    """The command filters of a population, one row an animat. The drive steps them, with `blend`."""

    def __init__(self, animats: int) -> None:
        self.commands = np.zeros((animats, 2))
        """The smoothed FORWARD and TURN of each animat."""

    def configure(self, settings: Sequence[Settings]) -> None:
        self.weights = np.column_stack([column(settings, FORWARD_WEIGHT), column(settings, TURN_WEIGHT)])


@kernel
def blend(requests: Floats, weights: Floats, commands: Floats) -> None:
    """Advance the averages in `commands` by one tick."""
    for row in range(len(commands)):
        for axis in range(2):
            old = weights[row, axis]
            commands[row, axis] = old * commands[row, axis] + (1 - old) * requests[row, axis]
