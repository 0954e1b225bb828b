"""The arrays that hold many weighted sketches, and the working space of the kernels that use them."""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from planners.twisty.odds import FIRST_TALLY, ONWARD_KINDS
from planners.twisty.sketch import COLUMNS
from world.arrays import Floats, Ints, Words

MOST_SKETCHES = 256
MOST_ROOMS = 500

BRANCH = np.dtype(
    [("weight", "f8"), ("novelty", "f4"), ("row", "i2"), ("to", "i2"), ("kind", "i2")], align=True
)
"""A way for the sketch in `row` to explain a clue. `novelty` is the chance that it takes a new passage."""
Branches = NDArray[Any]


class Guesses(NamedTuple):
    """One row for each sketch. A row with no weight is free."""

    weights: Floats
    sketches: NDArray[np.int16]
    rooms: Ints
    pins: NDArray[np.int16]
    """The room that the sketch gives to each of some places, such as the player's and each token's."""
    tallies: Floats
    slips: Ints
    """How many clues have contradicted it."""

    @staticmethod
    def blank(pins: int) -> "Guesses":
        return Guesses(
            weights=np.zeros(MOST_SKETCHES),
            sketches=np.empty((MOST_SKETCHES, MOST_ROOMS, COLUMNS), np.int16),
            rooms=np.zeros(MOST_SKETCHES, np.int64),
            pins=np.empty((MOST_SKETCHES, pins), np.int16),
            tallies=np.empty((MOST_SKETCHES, *FIRST_TALLY.shape)),
            slips=np.zeros(MOST_SKETCHES, np.int64),
        )


class Bench(NamedTuple):
    """Working space. Only the random state lasts from one call to the next."""

    branches: Branches
    offers: Floats
    """A row for each sketch."""
    labels: Ints
    amounts: Floats
    queue: Ints
    """These three have an entry for each room."""
    draws: Words

    @staticmethod
    def blank(seed: int) -> "Bench":
        return Bench(
            branches=np.empty(MOST_SKETCHES * MOST_ROOMS, BRANCH),
            offers=np.empty((MOST_SKETCHES, ONWARD_KINDS)),
            labels=np.empty(MOST_ROOMS + 1, np.int64),
            amounts=np.empty(MOST_ROOMS + 1),
            queue=np.empty(MOST_ROOMS + 1, np.int64),
            draws=np.array([seed], np.uint64),
        )
