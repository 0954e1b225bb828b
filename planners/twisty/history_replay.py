"""The walk's history, reordered so that the particle filter can be rerun with the best-known places first."""

import heapq
from collections.abc import Iterator

import numpy as np

from planners.twisty.known_graph import KnownGraph, Place
from world.core.arrays import Bools

MAX_PLACES = 1000
MAX_TURNS = 20_000


class ReorderedHistory:
    """The latest part of a `KnownGraph`, as `steps` of (place, exit, place) in best-first order."""

    def __init__(self, known: KnownGraph) -> None:
        self._known = known
        self._walk: list[Place] = []
        self._remoteness: dict[Place, int] = {}
        """How many turns the walk took from each place to one that was visited more than once."""
        turns = MAX_TURNS
        for visit in reversed(known.walk[-MAX_TURNS:]):
            place = visit.root
            turns = 0 if place.visits > 1 else turns + 1
            self._remoteness[place] = turns
            self._walk.append(place)
            if len(self._remoteness) == MAX_PLACES:
                break
        self._walk.reverse()
        self.numbers: dict[Place, int] = {}
        """Places count from 0 in the order in which the steps reach them."""
        self.steps = list(self._steps())

    def _steps(self) -> Iterator[tuple[Place, int, Place]]:
        """Each known exit once. When a place is reached, its links with earlier places follow at once."""
        incoming: dict[Place, list[tuple[Place, int]]] = {self._walk[0]: []}
        heap = [(0, 0, 0, self._walk[0])]
        while heap:
            place = heapq.heappop(heap)[-1]
            self.numbers[place] = len(self.numbers)
            yield from ((origin, number, place) for origin, number in incoming[place])
            for number, to in place.successors():
                if to in self.numbers:
                    yield place, number, to
                elif to in self._remoteness:
                    if to not in incoming:
                        heapq.heappush(heap, (self._remoteness[to], -to.visits, to.first_visit, to))
                    incoming.setdefault(to, []).append((place, number))

    def distinct(self) -> Bools:
        """By place number, whether one place was visited while a token lay in the other, so that they differ.

        The diagonal therefore tells which places have held a token.
        """
        walk = np.array([self.numbers[place] for place in self._walk])
        skipped = len(self._known.walk) - len(walk)
        distinct = np.zeros((len(self.numbers),) * 2, np.bool_)
        for interval in self._known.intervals[-MAX_TURNS:]:
            end = None if interval.taken is None else max(interval.taken + 1 - skipped, 0)
            if (marked := self.numbers.get(self._known.place_of(interval))) is not None:
                distinct[marked, walk[max(interval.dropped - skipped, 0) : end]] = True
        return distinct | distinct.T
