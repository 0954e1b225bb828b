"""Exact probabilities. Each is a ratio: how likely the knowledge is with one more fact, and without it."""

import math
from functools import lru_cache

from planners.wumpus.clues import NEVER, Cases, Hidden, cache_size, log_sum
from planners.wumpus.knowledge import Knowledge, Logic
from planners.wumpus.sheet import Tiles, spots
from planners.wumpus.solvable import SolvableWorlds
from world.overlays import Thing

SMALL_SHEET = 110
"""In bits: up to 10×10 tiles. On such a sheet no part is too large, and no signal is ever set aside."""


class Belief:
    def __init__(self, logic: Logic) -> None:
        self.logic = logic
        self.is_small = logic.sheet.bits <= SMALL_SHEET
        counts = logic.rules.solvable and SolvableWorlds.can_count(logic)
        self._solvable = SolvableWorlds(logic) if counts else None
        self.uses_every_promise = counts or not logic.rules.solvable
        self.log_weight = lru_cache(cache_size(logic.sheet))(self._log_weight)
        self.settled = lru_cache(cache_size(logic.sheet) // 10)(self._settled)
        self._bearing_everywhere = lru_cache(maxsize=8)(_signals_bearing_everywhere)

    def is_possible(self, known: Knowledge) -> bool:
        return self.log_weight(self.near(known, 0)[0]) > NEVER

    def chance(self, known: Knowledge, more: Knowledge) -> float:
        """Of coming to know `more`."""
        log_weight = self.log_weight(more)
        return 0.0 if log_weight == NEVER else min(1.0, math.exp(log_weight - self.log_weight(known)))

    def danger(self, known: Knowledge, spot: Tiles) -> float:
        """The chance that a step onto a tile is fatal."""
        pit, enemy = self._with(known, Thing.PIT, spot), self._with(known, Thing.ENEMY, spot)
        both = pit._replace(enemies=enemy.enemies)
        return self.chance(known, pit) + self.chance(known, enemy) - self.chance(known, both)

    def chances(self, known: Knowledge, thing: Thing, tiles: Tiles) -> dict[Tiles, float]:
        """Of a pit, a living enemy or the gold, on each of the tiles that may hold one."""
        cases = {Thing.PIT: (known.pits,), Thing.ENEMY: known.enemies, Thing.ITEM: (known.gold,)}[thing]
        maybe, alike = 0, 0 if self._solvable or len(known.floors) > 1 else tiles
        for case in cases:
            maybe |= case.maybe
            alike &= case.maybe & ~self.logic.sheet.beside(case.signals)

        def chance_on(spot: Tiles) -> float:
            near, _ = self.near(known, spot)
            return self.chance(near, self._with(near, thing, spot))

        shared = dict.fromkeys(spots(alike), chance_on(alike & -alike)) if alike else {}
        return shared | {spot: chance_on(spot) for spot in spots(tiles & maybe & ~alike)}

    def near(self, known: Knowledge, spot: Tiles) -> tuple[Knowledge, bool]:
        """Without the signals that do not bear on a tile, and whether its chances are still exact."""
        if self.is_small:
            return known, not known.blurred
        one_floor = len(known.floors) == 1
        (pits,), pits_exact = self._near(self.logic.pits, (known.pits,), spot, one_floor)
        enemies, enemies_exact = self._near(self.logic.enemies, known.enemies, spot, one_floor)
        return known._replace(pits=pits, enemies=enemies), pits_exact and enemies_exact and not known.blurred

    def _near(self, hidden: Hidden, cases: Cases, spot: Tiles, one_floor: bool) -> tuple[Cases, bool]:
        always, exact = self._bearing_everywhere(hidden, cases, one_floor)
        kept = []
        for case, signals in zip(cases, always, strict=True):
            near, whole = hidden.signals_near(case, spot)
            kept.append(case._replace(signals=signals | near))
            exact &= whole
        return tuple(kept), exact

    def _settled(self, known: Knowledge) -> Knowledge:
        """With the frontier cleared where only a count or a promise proves that it is safe."""
        rules, proven = self.logic.rules, 0
        is_linked = self._solvable or max(rules.pits.count or 0, rules.enemies.count or 0) > 1
        if not is_linked or not self.is_possible(known):
            return known
        for spot in spots(self.logic.frontier(known) & ~known.safe):
            near, _ = self.near(known, spot)
            if all(self.log_weight(self._with(near, it, spot)) == NEVER for it in (Thing.PIT, Thing.ENEMY)):
                proven |= spot
        return self.logic.cleared(known, proven)

    def _with(self, known: Knowledge, thing: Thing, spot: Tiles) -> Knowledge:
        """As likely as the knowledge together with the thing being on the tile."""
        logic = self.logic
        if thing is Thing.PIT:
            return known._replace(pits=logic.pits.taken(known.pits, spot))
        if thing is Thing.ITEM:
            return known._replace(gold=logic.gold.taken(known.gold, spot))
        return known._replace(enemies=tuple([logic.enemies.taken(case, spot) for case in known.enemies]))

    def _log_weight(self, known: Knowledge) -> float:
        """The logarithm of a number that is proportional to the chance of the knowledge."""
        if self._solvable:
            return self._solvable.log_count(known)
        logic = self.logic
        return log_sum(
            logic.pits.log_chance(known.pits, floor)
            + logic.gold.log_chance(known.gold, floor)
            + log_sum([logic.enemies.log_chance(case, floor) for case in known.enemies])
            for floor in known.floors
        )


def _signals_bearing_everywhere(hidden: Hidden, cases: Cases, one_floor: bool) -> tuple[list[Tiles], bool]:
    """For each case, the signals that matter to every tile, and whether none of them had to be left out.

    A fixed count or an unknown size links all parts. Otherwise only those count that tell the cases apart.
    """
    if hidden.spread.count is not None or not one_floor:
        exact = all(map(hidden.is_tractable, cases))
        return [case.signals * exact for case in cases], exact
    differing = 0
    for case in cases:
        differing |= hidden.sheet.beside(case.maybe ^ cases[0].maybe) | case.signals ^ cases[0].signals
    kept, exact = [0] * len(cases), True
    for number, case in enumerate(cases):
        for spot in spots(differing & case.signals):
            if not spot & kept[number]:
                signals, whole = hidden.signals_near(case, spot)
                kept[number], exact = kept[number] | signals, exact and whole
    return kept, exact
