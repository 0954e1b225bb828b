"""What every measure is."""

from abc import ABC, abstractmethod
from typing import Self

import numpy as np

from world.arrays import Ints


class Measure(ABC):
    """It is made from a population's bodies and animats, and keeps its tallies in arrays by animat."""

    @abstractmethod
    def update(self) -> None:
        """Take in the tick that the bodies have just made."""

    @abstractmethod
    def value(self, animats: slice, ticks: int) -> float | None:
        """The measure for the run that has these rows, after this many ticks."""

    def adopt(self, runs: list[int], rows: Ints, fresh: Self) -> None:
        """Start again in these runs, whose bodies have these rows. `fresh` is of the new runs alone."""
        for name, tally in vars(fresh).items():
            if isinstance(tally, np.ndarray):
                getattr(self, name)[rows[: len(tally)]] = tally
