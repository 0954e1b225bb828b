"""Constraints on where one kind of hidden object lies, and their likelihood under the game's prior."""

import math
from collections.abc import Iterable
from functools import lru_cache, reduce
from typing import NamedTuple

from planners.wumpus.bitboard import Bitboard, TileSet, single_bits
from planners.wumpus.model_counting import Component, components, convolve, count_models
from world.tiles.rules import PlacementPrior

LOG_ZERO = -math.inf
"""The log probability of an impossible event."""

MAX_EXACT_COMPONENT = 48
"""The most tiles in a component whose models are counted exactly."""

_CACHED_BITS = 50_000_000


class Constraints(NamedTuple):
    """What the percepts imply about one kind of object: pits, enemies or gold."""

    maybe: TileSet
    """The tiles that may still hold one."""
    taken: TileSet
    """The tiles where one has been killed or grabbed."""
    signals: TileSet
    """The tiles where one was sensed. Each is a clause: a neighbour in `maybe` holds one."""


Cases = tuple[Constraints, ...]
"""A disjunction of mutually exclusive constraints. A scream does not tell which tile the arrow hit."""

_CONTRADICTION = Constraints(maybe=0, taken=0, signals=1)


def cache_size(bitboard: Bitboard) -> int:
    """How many results a cache may hold, given that its keys are sets of tiles."""
    return _CACHED_BITS // (500 + 5 * bitboard.size)


def log_sum_exp(logs: Iterable[float]) -> float:
    """The logarithm of a sum of probabilities that are given as logarithms."""
    terms = [log for log in logs if log > LOG_ZERO]
    if len(terms) < 2:
        return terms[0] if terms else LOG_ZERO
    most = max(terms)
    return most + math.log(sum(math.exp(log - most) for log in terms))


class ObjectModel:
    """The prior and sensor model of one kind of object, which is sensed from neighbouring tiles.

    Its methods return new constraints. An impossible event gives constraints of zero likelihood.
    """

    def __init__(
        self, bitboard: Bitboard, prior: PlacementPrior, allowed: TileSet, lingers: bool = False
    ) -> None:
        """Objects lie only on `allowed` tiles. If `lingers`, one is still sensed after it is taken."""
        self.bitboard, self.prior, self.allowed, self._lingers = bitboard, prior, allowed, lingers
        self.initial = self._propagate(Constraints(0 if prior == PlacementPrior(chance=0) else allowed, 0, 0))
        self.log_likelihood = lru_cache(cache_size(bitboard))(self._log_likelihood)

    def exclude(self, constraints: Constraints, tiles: TileSet) -> Constraints:
        """The constraints after learning that some tiles hold no object."""
        return Constraints(constraints.maybe & ~tiles, constraints.taken, constraints.signals)

    def after_sensing(self, constraints: Constraints, bit: TileSet, signal: bool) -> Constraints:
        """The constraints after standing on an empty tile and sensing the signal or its absence."""
        around = bit | self.bitboard.neighbours(bit)
        if self._lingers and constraints.taken & around:
            return self.exclude(constraints, bit) if signal else _CONTRADICTION
        if not signal:
            return self.exclude(constraints, around)
        return self._propagate(
            Constraints(constraints.maybe & ~bit, constraints.taken, constraints.signals | bit)
        )

    def after_removal(self, constraints: Constraints, bit: TileSet) -> Constraints:
        """The constraints after an object is taken from a tile, which are as likely as one being there."""
        if not constraints.maybe & bit:
            return _CONTRADICTION
        unexplained = constraints.signals & ~self.bitboard.neighbours(bit)
        return self._propagate(Constraints(constraints.maybe ^ bit, constraints.taken | bit, unexplained))

    def is_plausible(self, constraints: Constraints) -> bool:
        """A quick consistency test. It misses some contradictions."""
        return not constraints.signals & ~self.bitboard.neighbours(constraints.maybe) and bool(
            constraints.maybe or not self._remaining(constraints)
        )

    def clauses(self, constraints: Constraints) -> list[TileSet]:
        """For each signal, the tiles that could explain it."""
        return [self.bitboard.neighbours(bit) & constraints.maybe for bit in single_bits(constraints.signals)]

    def signals_near(self, constraints: Constraints, bit: TileSet) -> tuple[TileSet, bool]:
        """The signals of the components at and next to a tile, and whether none was left out.

        Of a component that is too large, the nearest are kept. Leaving some out never makes a tile seem safe.
        """
        neighbours = self.bitboard.neighbours
        tiles = (bit | neighbours(bit)) & constraints.maybe
        while True:
            signals = neighbours(tiles) & constraints.signals
            more = tiles | neighbours(signals) & constraints.maybe
            if more == tiles or more.bit_count() > MAX_EXACT_COMPONENT:
                return signals, more == tiles
            tiles = more

    def is_tractable(self, constraints: Constraints) -> bool:
        """Whether every component is small enough to count exactly."""
        return all(
            component.tiles.bit_count() <= MAX_EXACT_COMPONENT
            for component in components(self.clauses(constraints))
        )

    def _remaining(self, constraints: Constraints) -> int | None:
        return None if self.prior.count is None else self.prior.count - constraints.taken.bit_count()

    def _propagate(self, constraints: Constraints) -> Constraints:
        """Propagate a fixed count. With none left no tile holds one. The last one explains every signal."""
        match self._remaining(constraints):
            case 0:
                return constraints._replace(maybe=0)
            case 1:
                return Constraints(
                    reduce(int.__and__, self.clauses(constraints), constraints.maybe), constraints.taken, 0
                )
        return constraints

    def _log_likelihood(self, constraints: Constraints, floor: TileSet) -> float:
        """The log prior probability of the constraints, in a world with this floor."""
        maybe, allowed = constraints.maybe & floor, (self.allowed & floor).bit_count()
        clauses = [clause & floor for clause in self.clauses(constraints)]
        if 0 in clauses or constraints.taken & ~floor:
            return LOG_ZERO
        split, taken = components(clauses), constraints.taken.bit_count()
        if self.prior.count is None:
            empty = allowed - maybe.bit_count() - taken
            return self._log_of_each(taken, empty) + sum(map(self._log_of_component, split))
        left = self.prior.count - taken
        free = maybe.bit_count() - sum(component.tiles.bit_count() for component in split)
        counts: tuple[int, ...] = (1,)
        for component in split:
            counts = convolve(counts, count_models(component))[: left + 1]
        total = sum(count * math.comb(free, left - placed) for placed, count in enumerate(counts))
        return math.log(total) - math.log(math.comb(allowed, self.prior.count)) if total else LOG_ZERO

    def _log_of_component(self, component: Component) -> float:
        size = component.tiles.bit_count()
        return log_sum_exp(
            math.log(count) + self._log_of_each(placed, size - placed)
            for placed, count in enumerate(count_models(component))
            if count
        )

    def _log_of_each(self, filled: int, empty: int) -> float:
        """The log probability that `filled` given tiles hold an object and `empty` others do not."""
        chance = self.prior.chance
        if (filled and chance == 0) or (empty and chance == 1):
            return LOG_ZERO
        return (filled and filled * math.log(chance)) + (empty and empty * math.log1p(-chance))
