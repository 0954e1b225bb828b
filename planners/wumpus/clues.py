"""What the percepts say about one kind of hidden thing, and how likely that was."""

import math
from collections.abc import Iterable
from functools import lru_cache, reduce
from typing import NamedTuple

from planners.wumpus.counting import Part, combined, parts, ways
from planners.wumpus.sheet import Sheet, Tiles, spots
from world.tiles.rules import Spread

NEVER = -math.inf
"""The logarithm of the chance of what cannot be."""

LARGEST_EXACT_PART = 48
"""In tiles."""

_CACHED_BITS = 50_000_000


class Clues(NamedTuple):
    maybe: Tiles
    """Where one may still be."""
    taken: Tiles
    """Where one was, and has been killed or grabbed."""
    signals: Tiles
    """The tiles that must have one of `maybe` beside them."""


Cases = tuple[Clues, ...]
"""They exclude one another: a scream does not tell on which tile the arrow hit."""

_CONTRADICTION = Clues(maybe=0, taken=0, signals=1)


def cache_size(sheet: Sheet) -> int:
    """How many results a cache may hold, given that its keys are sets of tiles."""
    return _CACHED_BITS // (500 + 5 * sheet.bits)


def log_sum(logs: Iterable[float]) -> float:
    """The logarithm of a sum of chances that are given by their logarithms."""
    terms = [log for log in logs if log > NEVER]
    if len(terms) < 2:
        return terms[0] if terms else NEVER
    most = max(terms)
    return most + math.log(sum(math.exp(log - most) for log in terms))


class Hidden:
    """Pits, enemies or gold: things that are spread over the `allowed` tiles and sensed from beside them."""

    def __init__(self, sheet: Sheet, spread: Spread, allowed: Tiles, lingers: bool = False) -> None:
        """If it `lingers`, a thing is sensed even when it has been taken."""
        self.sheet, self.spread, self.allowed, self._lingers = sheet, spread, allowed, lingers
        self.at_first = self._tidied(Clues(0 if spread == Spread(chance=0) else allowed, 0, 0))
        self.log_chance = lru_cache(cache_size(sheet))(self._log_chance)

    def cleared(self, clues: Clues, tiles: Tiles) -> Clues:
        return Clues(clues.maybe & ~tiles, clues.taken, clues.signals)

    def sensed(self, clues: Clues, spot: Tiles, signal: bool) -> Clues:
        """After standing on a tile, which so holds none, and sensing the signal or its absence."""
        around = spot | self.sheet.beside(spot)
        if self._lingers and clues.taken & around:
            return self.cleared(clues, spot) if signal else _CONTRADICTION
        if not signal:
            return self.cleared(clues, around)
        return self._tidied(Clues(clues.maybe & ~spot, clues.taken, clues.signals | spot))

    def taken(self, clues: Clues, spot: Tiles) -> Clues:
        """After one is removed from a tile. This is exactly as likely as that one is there."""
        if not clues.maybe & spot:
            return _CONTRADICTION
        return self._tidied(
            Clues(clues.maybe ^ spot, clues.taken | spot, clues.signals & ~self.sheet.beside(spot))
        )

    def is_plausible(self, clues: Clues) -> bool:
        """A quick test that lets some contradictions pass."""
        return not clues.signals & ~self.sheet.beside(clues.maybe) and bool(
            clues.maybe or not self._left(clues)
        )

    def clauses(self, clues: Clues) -> list[Tiles]:
        """For each signal, the tiles that could explain it."""
        return [self.sheet.beside(spot) & clues.maybe for spot in spots(clues.signals)]

    def signals_near(self, clues: Clues, spot: Tiles) -> tuple[Tiles, bool]:
        """The signals of the parts at and beside a tile, and whether that is all of them.

        Of a part that is too large it keeps the nearest. Leaving signals out never makes a tile seem safe.
        """
        beside = self.sheet.beside
        tiles = (spot | beside(spot)) & clues.maybe
        while True:
            signals = beside(tiles) & clues.signals
            more = tiles | beside(signals) & clues.maybe
            if more == tiles or more.bit_count() > LARGEST_EXACT_PART:
                return signals, more == tiles
            tiles = more

    def is_tractable(self, clues: Clues) -> bool:
        return all(part.tiles.bit_count() <= LARGEST_EXACT_PART for part in parts(self.clauses(clues)))

    def _left(self, clues: Clues) -> int | None:
        return None if self.spread.count is None else self.spread.count - clues.taken.bit_count()

    def _tidied(self, clues: Clues) -> Clues:
        """With none left, none can be anywhere. The last one is beside every signal."""
        match self._left(clues):
            case 0:
                return clues._replace(maybe=0)
            case 1:
                return Clues(reduce(int.__and__, self.clauses(clues), clues.maybe), clues.taken, 0)
        return clues

    def _log_chance(self, clues: Clues, floor: Tiles) -> float:
        """How likely it was that things would lie as the clues say, in a world with this floor."""
        maybe, allowed = clues.maybe & floor, (self.allowed & floor).bit_count()
        clauses = [clause & floor for clause in self.clauses(clues)]
        if 0 in clauses or clues.taken & ~floor:
            return NEVER
        split, taken = parts(clauses), clues.taken.bit_count()
        if self.spread.count is None:
            empty = allowed - maybe.bit_count() - taken
            return self._log_of_each(taken, empty) + sum(map(self._log_of_part, split))
        left = self.spread.count - taken
        free = maybe.bit_count() - sum(part.tiles.bit_count() for part in split)
        counts: tuple[int, ...] = (1,)
        for part in split:
            counts = combined(counts, ways(part))[: left + 1]
        total = sum(count * math.comb(free, left - things) for things, count in enumerate(counts))
        return math.log(total) - math.log(math.comb(allowed, self.spread.count)) if total else NEVER

    def _log_of_part(self, part: Part) -> float:
        size = part.tiles.bit_count()
        return log_sum(
            math.log(count) + self._log_of_each(things, size - things)
            for things, count in enumerate(ways(part))
            if count
        )

    def _log_of_each(self, filled: int, empty: int) -> float:
        """The chance that so many given tiles are filled, and so many others empty."""
        chance = self.spread.chance
        if (filled and chance == 0) or (empty and chance == 1):
            return NEVER
        return (filled and filled * math.log(chance)) + (empty and empty * math.log1p(-chance))
