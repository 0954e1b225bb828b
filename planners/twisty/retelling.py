"""The notebook retold with hindsight, so that the best-known places come first."""

import heapq
from collections.abc import Iterator

import numpy as np

from planners.twisty.notebook import Notebook, Place
from world.arrays import Bools

MOST_PLACES = 1000
MOST_TURNS = 20_000


class Retelling:
    """The latest stretch of the walk, as steps from place to place."""

    def __init__(self, notebook: Notebook) -> None:
        self._notebook = notebook
        self._walk: list[Place] = []
        self._remoteness: dict[Place, int] = {}
        """How many turns the walk took from each place to one that was visited more than once."""
        turns = MOST_TURNS
        for visit in reversed(notebook.walk[-MOST_TURNS:]):
            place = visit.latest
            turns = 0 if place.visits > 1 else turns + 1
            self._remoteness[place] = turns
            self._walk.append(place)
            if len(self._remoteness) == MOST_PLACES:
                break
        self._walk.reverse()
        self.numbers: dict[Place, int] = {}
        """Places count from 0 in the order in which the steps reach them."""
        self.steps = list(self._steps())

    def _steps(self) -> Iterator[tuple[Place, int, Place]]:
        """Each known exit once. When a place is reached, its links with earlier places follow at once."""
        ways_in: dict[Place, list[tuple[Place, int]]] = {self._walk[0]: []}
        heap = [(0, 0, 0, self._walk[0])]
        while heap:
            place = heapq.heappop(heap)[-1]
            self.numbers[place] = len(self.numbers)
            yield from ((origin, number, place) for origin, number in ways_in[place])
            for number, to in place.onward():
                if to in self.numbers:
                    yield place, number, to
                elif to in self._remoteness:
                    if to not in ways_in:
                        heapq.heappush(heap, (self._remoteness[to], -to.visits, to.first_visit, to))
                    ways_in.setdefault(to, []).append((place, number))

    def apart(self) -> Bools:
        """For two places, by number, whether one was visited while a token lay in the other.

        The diagonal therefore tells which places have held a token.
        """
        walk = np.array([self.numbers[place] for place in self._walk])
        skipped = len(self._notebook.walk) - len(walk)
        apart = np.zeros((len(self.numbers),) * 2, np.bool_)
        for stay in self._notebook.stays[-MOST_TURNS:]:
            end = None if stay.taken is None else max(stay.taken + 1 - skipped, 0)
            if (marked := self.numbers.get(self._notebook.place_of(stay))) is not None:
                apart[marked, walk[max(stay.dropped - skipped, 0) : end]] = True
        return apart | apart.T
