"""What every measure is."""

from abc import ABC, abstractmethod
from typing import ClassVar, Self

import numpy as np

from animats.population import Population
from scenes.measures.info import MeasureInfo
from world.core.arrays import Ints
from world.parameters import Settings
from world.physics.bodies import Bodies


class Measure(ABC):
    """It keeps its tallies in arrays by animat."""

    info: ClassVar[MeasureInfo]
    costly: ClassVar[bool] = False
    """Whether it keeps megabytes for each run, or takes milliseconds to give its value."""

    @classmethod
    def highest(cls, settings: Settings, ticks: int) -> float:
        """The top of its range in a run of this length. If lower is better, a failed run counts as this."""
        return cls.info.high

    @abstractmethod
    def __init__(self, bodies: Bodies, animats: Population) -> None: ...

    @abstractmethod
    def update(self) -> None:
        """Take in the tick that the bodies have just made."""

    @abstractmethod
    def value(self, animats: slice, ticks: int) -> float | None:
        """The measure for the run that has these rows, after this many ticks."""

    def reset_rows(self, runs: list[int], rows: Ints, fresh: Self) -> None:
        """Start again in these runs, whose bodies have these rows. `fresh` is of the new runs alone."""
        for name, tally in vars(fresh).items():
            if isinstance(tally, np.ndarray):
                getattr(self, name)[rows[: len(tally)]] = tally
