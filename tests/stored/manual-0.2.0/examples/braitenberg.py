"""animats compare crowd --brain examples/braitenberg.py:Coward --brain wander"""

import numpy as np
from numpy.typing import ArrayLike

from scenes import Percepts, PopulationBrain, parameter


class Coward(PopulationBrain):
    """Each whisker that feels something slows the body and turns it away, for all animats at once."""

    fear = parameter(3.0, 0.0, 10.0, "How hard it turns away")

    def decide(self, percepts: Percepts) -> ArrayLike:
        pressure = percepts.feels * np.cos(percepts.angles).clip(0) / (0.1 + percepts.ranges) ** 2
        away = -(pressure * np.where(percepts.angles < 0, -1, 1)).sum(axis=1)
        return np.column_stack([self.body.speed * (1 - pressure.max(axis=1) / 8), self.fear * away])
