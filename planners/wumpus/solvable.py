"""The promise that the gold can be reached ties pits, enemies and gold together: all are counted at once."""

import math
from functools import lru_cache
from itertools import combinations

import numpy as np

from planners.explorer.coordinates import START
from planners.wumpus.clues import NEVER, Clues, Hidden, cache_size
from planners.wumpus.knowledge import Knowledge, Logic
from planners.wumpus.sheet import spots
from world.arrays import Ints

MOST_LAYOUTS = 100_000
"""Of pits and enemies together."""


class _Layouts:
    """Every placement of one kind of thing."""

    def __init__(self, hidden: Hidden) -> None:
        self._hidden = hidden
        choices = combinations(spots(hidden.allowed), hidden.spread.count or 0)
        self.tiles = np.array([sum(choice) for choice in choices], np.uint64)
        self.agreeing = lru_cache(cache_size(hidden.sheet) // 10)(self._agreeing)

    def _agreeing(self, clues: Clues) -> Ints:
        agrees = self.tiles & (self._hidden.sheet.all & ~clues.maybe) == clues.taken
        for clause in self._hidden.clauses(clues):
            agrees &= self.tiles & clause != 0
        return np.flatnonzero(agrees)


class SolvableWorlds:
    """For each layout of dangers, the tiles that can be reached, and so may hold the gold."""

    def __init__(self, logic: Logic) -> None:
        self._pits, self._enemies = _Layouts(logic.pits), _Layouts(logic.enemies)
        harmless = ~(self._pits.tiles[:, None] | self._enemies.tiles)
        reached = np.full(harmless.shape, logic.sheet.spot(START), np.uint64)
        while ((further := reached | logic.sheet.beside(reached) & harmless) != reached).any():
            reached = further
        self._reached = reached

    @staticmethod
    def can_count(logic: Logic) -> bool:
        layouts = math.prod(
            math.inf if kind.spread.count is None else math.comb(kind.allowed.bit_count(), kind.spread.count)
            for kind in (logic.pits, logic.enemies)
        )
        return logic.sheet.bits <= 64 and logic.rules.size_is_known and layouts <= MOST_LAYOUTS

    def log_count(self, known: Knowledge) -> float:
        """Of the worlds that agree with the knowledge, which are all equally likely."""
        if known.gold.signals or not known.floors:
            return NEVER
        reached, gold = self._reached[self._pits.agreeing(known.pits)], known.gold.maybe | known.gold.taken
        count = sum(
            int(np.bitwise_count(reached[:, self._enemies.agreeing(case)] & gold).sum())
            for case in known.enemies
        )
        return math.log(count) if count else NEVER
