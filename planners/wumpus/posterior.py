"""Exact Bayesian inference about pits, enemies and gold, by weighted model counting."""

import math
from functools import lru_cache
from itertools import combinations

import numpy as np

from planners.explorer.coordinates import START
from planners.wumpus.bitboard import TileSet, single_bits
from planners.wumpus.constraints import LOG_ZERO, Cases, Constraints, ObjectModel, cache_size, log_sum_exp
from planners.wumpus.knowledge_base import CaveLogic, KnowledgeBase
from world.core.arrays import Ints
from world.overlays import Thing

SMALL_BITBOARD = 110
"""In bits: up to 10×10 tiles. There, every component can be counted and no signal is left out."""

MAX_LAYOUTS = 100_000
"""The most layouts of pits and enemies together that `SolvableWorlds` enumerates."""


class Posterior:
    """Probabilities given a `KnowledgeBase`, cached for one game's rules and bitboard.

    Each is a ratio of two weighted model counts: the knowledge with one more fact, and without it.
    """

    def __init__(self, logic: CaveLogic) -> None:
        self.logic = logic
        self.is_small = logic.bitboard.size <= SMALL_BITBOARD
        is_enumerable = logic.rules.solvable and SolvableWorlds.can_count(logic)
        self._solvable = SolvableWorlds(logic) if is_enumerable else None
        self.uses_all_rules = is_enumerable or not logic.rules.solvable
        """False if the gold is known to be reachable, but there are too many layouts to use that."""
        self.log_weight = lru_cache(cache_size(logic.bitboard))(self._log_weight)
        self.deduce_safe = lru_cache(cache_size(logic.bitboard) // 10)(self._deduce_safe)
        self._global_signals = lru_cache(maxsize=8)(_find_global_signals)

    def is_possible(self, known: KnowledgeBase) -> bool:
        """Whether some world that the rules allow agrees with the knowledge."""
        return self.log_weight(self.restrict(known, 0)[0]) > LOG_ZERO

    def conditional(self, known: KnowledgeBase, more: KnowledgeBase) -> float:
        """The probability of `more` given `known`, which it must imply."""
        log_weight = self.log_weight(more)
        return 0.0 if log_weight == LOG_ZERO else min(1.0, math.exp(log_weight - self.log_weight(known)))

    def danger(self, known: KnowledgeBase, bit: TileSet) -> float:
        """The chance that a step onto a tile is fatal."""
        pit, enemy = self._assume(known, Thing.PIT, bit), self._assume(known, Thing.ENEMY, bit)
        both = pit._replace(enemies=enemy.enemies)
        return self.conditional(known, pit) + self.conditional(known, enemy) - self.conditional(known, both)

    def marginals(self, known: KnowledgeBase, thing: Thing, tiles: TileSet) -> dict[TileSet, float]:
        """The probability of a pit, a living enemy or the gold on each of `tiles` that may hold one."""
        cases = {Thing.PIT: (known.pits,), Thing.ENEMY: known.enemies, Thing.ITEM: (known.gold,)}[thing]
        maybe, alike = 0, 0 if self._solvable or len(known.floors) > 1 else tiles
        for case in cases:
            maybe |= case.maybe
            alike &= case.maybe & ~self.logic.bitboard.neighbours(case.signals)

        def chance_on(bit: TileSet) -> float:
            near, _ = self.restrict(known, bit)
            return self.conditional(near, self._assume(near, thing, bit))

        shared = dict.fromkeys(single_bits(alike), chance_on(alike & -alike)) if alike else {}
        return shared | {bit: chance_on(bit) for bit in single_bits(tiles & maybe & ~alike)}

    def restrict(self, known: KnowledgeBase, bit: TileSet) -> tuple[KnowledgeBase, bool]:
        """The knowledge less the signals that are independent of a tile, and whether it is still exact."""
        if self.is_small:
            return known, not known.relaxed
        one_floor = len(known.floors) == 1
        (pits,), pits_exact = self._restrict_cases(self.logic.pits, (known.pits,), bit, one_floor)
        enemies, enemies_exact = self._restrict_cases(self.logic.enemies, known.enemies, bit, one_floor)
        return known._replace(pits=pits, enemies=enemies), pits_exact and enemies_exact and not known.relaxed

    def _restrict_cases(
        self, model: ObjectModel, cases: Cases, bit: TileSet, one_floor: bool
    ) -> tuple[Cases, bool]:
        always, exact = self._global_signals(model, cases, one_floor)
        kept = []
        for case, signals in zip(cases, always, strict=True):
            near, whole = model.signals_near(case, bit)
            kept.append(case._replace(signals=signals | near))
            exact &= whole
        return tuple(kept), exact

    def _deduce_safe(self, known: KnowledgeBase) -> KnowledgeBase:
        """Mark safe the frontier tiles whose safety follows only from a fixed count or from solvability."""
        rules, proven = self.logic.rules, 0
        is_linked = self._solvable or max(rules.pits.count or 0, rules.enemies.count or 0) > 1
        if not is_linked or not self.is_possible(known):
            return known
        for bit in single_bits(self.logic.frontier(known) & ~known.safe):
            near, _ = self.restrict(known, bit)
            if all(
                self.log_weight(self._assume(near, it, bit)) == LOG_ZERO for it in (Thing.PIT, Thing.ENEMY)
            ):
                proven |= bit
        return self.logic.exclude(known, proven)

    def _assume(self, known: KnowledgeBase, thing: Thing, bit: TileSet) -> KnowledgeBase:
        """Knowledge that is as likely as `known` together with the thing being on the tile."""
        logic = self.logic
        if thing is Thing.PIT:
            return known._replace(pits=logic.pits.after_removal(known.pits, bit))
        if thing is Thing.ITEM:
            return known._replace(gold=logic.gold.after_removal(known.gold, bit))
        return known._replace(
            enemies=tuple([logic.enemies.after_removal(case, bit) for case in known.enemies])
        )

    def _log_weight(self, known: KnowledgeBase) -> float:
        """The log probability of the knowledge, up to a constant."""
        if self._solvable:
            return self._solvable.log_count(known)
        logic = self.logic
        return log_sum_exp(
            logic.pits.log_likelihood(known.pits, floor)
            + logic.gold.log_likelihood(known.gold, floor)
            + log_sum_exp([logic.enemies.log_likelihood(case, floor) for case in known.enemies])
            for floor in known.floors
        )


def _find_global_signals(model: ObjectModel, cases: Cases, one_floor: bool) -> tuple[list[TileSet], bool]:
    """For each case, the signals that matter to every tile, and whether none had to be left out.

    A fixed count or an unknown size links all components. Otherwise only the signals that tell the cases
    apart matter.
    """
    if model.prior.count is not None or not one_floor:
        exact = all(map(model.is_tractable, cases))
        return [case.signals * exact for case in cases], exact
    differing = 0
    for case in cases:
        differing |= model.bitboard.neighbours(case.maybe ^ cases[0].maybe) | case.signals ^ cases[0].signals
    kept, exact = [0] * len(cases), True
    for number, case in enumerate(cases):
        for bit in single_bits(differing & case.signals):
            if not bit & kept[number]:
                signals, whole = model.signals_near(case, bit)
                kept[number], exact = kept[number] | signals, exact and whole
    return kept, exact


class _Layouts:
    """Every placement of one kind of object. `consistent` gives the indices of those that fit constraints."""

    def __init__(self, model: ObjectModel) -> None:
        self._model = model
        choices = combinations(single_bits(model.allowed), model.prior.count or 0)
        self.tiles = np.array([sum(choice) for choice in choices], np.uint64)
        self.consistent = lru_cache(cache_size(model.bitboard) // 10)(self._consistent)

    def _consistent(self, constraints: Constraints) -> Ints:
        agrees = self.tiles & (self._model.bitboard.all & ~constraints.maybe) == constraints.taken
        for clause in self._model.clauses(constraints):
            agrees &= self.tiles & clause != 0
        return np.flatnonzero(agrees)


class SolvableWorlds:
    """Model counting by enumeration, for games whose gold can always be reached.

    That rule makes pits, enemies and gold dependent. For each layout of dangers this stores the reachable
    tiles, which are those that may hold the gold.
    """

    def __init__(self, logic: CaveLogic) -> None:
        self._pits, self._enemies = _Layouts(logic.pits), _Layouts(logic.enemies)
        harmless = ~(self._pits.tiles[:, None] | self._enemies.tiles)
        reached = np.full(harmless.shape, logic.bitboard.bit(START), np.uint64)
        while ((further := reached | logic.bitboard.neighbours(reached) & harmless) != reached).any():
            reached = further
        self._reached = reached

    @staticmethod
    def can_count(logic: CaveLogic) -> bool:
        """Whether a game is small enough to enumerate."""
        layouts = math.prod(
            math.inf if model.prior.count is None else math.comb(model.allowed.bit_count(), model.prior.count)
            for model in (logic.pits, logic.enemies)
        )
        return logic.bitboard.size <= 64 and logic.rules.size_is_known and layouts <= MAX_LAYOUTS

    def log_count(self, known: KnowledgeBase) -> float:
        """The logarithm of the number of worlds that fit the knowledge. All are equally likely."""
        if known.gold.signals or not known.floors:
            return LOG_ZERO
        reached, gold = self._reached[self._pits.consistent(known.pits)], known.gold.maybe | known.gold.taken
        count = sum(
            int(np.bitwise_count(reached[:, self._enemies.consistent(case)] & gold).sum())
            for case in known.enemies
        )
        return math.log(count) if count else LOG_ZERO
