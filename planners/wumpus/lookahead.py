"""Expectimax over states of knowledge: what a risk or a shot is worth, compared with going home.

The search has an `effort`, which each turn of events uses up the more, the less likely it is. Where the
effort runs out, an estimate takes over. Every value is a pure function of knowledge and effort.
"""

import math
from functools import lru_cache
from itertools import product
from typing import NamedTuple

from planners.wumpus.belief import Belief
from planners.wumpus.clues import cache_size
from planners.wumpus.estimate import Estimate
from planners.wumpus.knowledge import Knowledge
from planners.wumpus.sheet import Tiles, spots

_MOST_EFFORT = 12
"""In halves of a bit: this follows a turn of events down to a chance of 1 in 64."""
_MOST_EFFORT_IF_SOLVABLE = 18
"""The estimate does not know that the gold can be reached, so it is called on later."""
_EFFORT_TIMES_TILES = 300
"""In a larger room each state is dearer and comes up less often, so the search is shallower."""
_MOST_VENTURES_AHEAD = 4


class Venture(NamedTuple):
    """A step onto an unproven tile, or a shot at one."""

    target: Tiles
    danger: float = 0.0
    heading: int | None = None
    """That of a shot, which is fired from the tile before the target."""


class _Outcome(NamedTuple):
    chance: float
    reward: float
    known: Knowledge


class LookAhead:
    def __init__(self, belief: Belief, max_risk: float) -> None:
        self._belief, self._logic, self._max_risk = belief, belief.logic, max_risk
        self._rules, self._sheet = belief.logic.rules, belief.logic.sheet
        self._estimate = Estimate(belief.logic, counts_on_arrows=belief.is_small)
        costs, size = self._rules.costs, cache_size(self._sheet)
        self._loss = costs.death + (0.0 if self._rules.quest else costs.home_reward)
        most = _MOST_EFFORT_IF_SOLVABLE if self._rules.solvable else _MOST_EFFORT
        self._effort = min(most, _EFFORT_TIMES_TILES // self._sheet.all.bit_count()) * belief.is_small
        self.appraise = lru_cache(size)(self._appraise)
        self._value = lru_cache(size)(self._best_value)
        self._ventures = lru_cache(size // 4)(self._best_ventures)
        self._arrivals = lru_cache(size // 4)(self._list_arrivals)

    def _appraise(self, known: Knowledge, target: Tiles, heading: int | None) -> tuple[Venture, float] | None:
        """A shot or, without a heading, a step, and its expected gain. None if it cannot pay."""
        venture = self._risk(known, target) if heading is None else self._shot(known, target, heading)
        if venture is None:
            return None
        effort = self._effort - round(math.log2(len(known.floors)))
        return venture, self._worth(self._belief.near(known, target)[0], venture, effort)

    def _risk(self, known: Knowledge, target: Tiles) -> Venture | None:
        if known.gold.taken or not self._max_risk:
            return None
        most, rules = self._most_gain(known, target), self._rules
        least_danger = rules.pits.chance if target & known.pits.maybe and len(known.floors) == 1 else 0
        if most <= least_danger * self._loss:
            return None
        near, exact = self._belief.near(known, target)
        danger = self._belief.danger(near, target) if exact else 1.0
        pays = danger <= self._max_risk and (1 - danger) * most > danger * self._loss
        return Venture(target, danger) if pays else None

    def _shot(self, known: Knowledge, target: Tiles, heading: int) -> Venture | None:
        if not (known.arrows and target & known.maybe_enemy):
            return None
        costs, around = self._rules.costs, self._sheet.beside(self._sheet.step(target, (heading + 2) % 4))
        most = self._most_gain(known, around & known.maybe_enemy & ~known.pits.maybe) + costs.kill_reward
        return Venture(target, heading=heading) if most > costs.shot else None

    def _most_gain(self, known: Knowledge, opened: Tiles) -> float:
        """A quick bound on what the search can find if some tiles of the frontier turn out to be safe."""
        if known.gold.taken:
            return 0.0
        if self._belief.is_small:
            return self._estimate.prize + known.arrows * self._rules.costs.kill_reward
        return 2 * self._estimate.of(known, opened & known.floor)

    def _best_ventures(self, known: Knowledge) -> list[Venture]:
        """The shots first, and then the least danger."""
        frontier = self._logic.frontier(known)
        shots = [
            self._shot(known, target, heading)
            for heading in range(4)
            for target in spots(self._sheet.step(known.visited, heading) & frontier)
        ]
        risks = filter(None, (self._risk(known, target) for target in spots(frontier)))
        ventures = [*filter(None, shots), *sorted(risks, key=lambda risk: round(risk.danger, 9))]
        return ventures[:_MOST_VENTURES_AHEAD]

    def _best_value(self, known: Knowledge, effort: int) -> float:
        if known.gold.taken:
            return 0.0
        safe = self._logic.frontier(known) & known.safe
        if not effort:
            return self._estimate.of(known, safe)
        if safe:  # all of them will be entered, so their order changes only the walking
            return max(0.0, self._worth(known, Venture(safe & -safe), effort) - self._estimate.walk)
        ventures = self._ventures(known)
        worths = (self._worth(known, venture, effort - len(ventures)) for venture in ventures)
        return max(0.0, max(worths, default=0.0) - self._estimate.walk)

    def _worth(self, known: Knowledge, venture: Venture, effort: int) -> float:
        if venture.heading is None:
            total, outcomes = -venture.danger * self._loss, self._arrivals(known, venture.target)
        else:
            total, outcomes = (
                -self._rules.costs.shot,
                self._hits_and_misses(known, venture.target, venture.heading),
            )
        for chance, reward, after in outcomes:
            surprise = max(1, round(-2 * math.log2(chance)))
            total += chance * (reward + self._value(after, max(0, effort - surprise)))
        return total

    def _list_arrivals(self, known: Knowledge, spot: Tiles) -> list[_Outcome]:
        """Each way to survive a step. A bump into a cave's wall is left out, as it brings nothing."""
        logic, floors = self._logic, tuple([floor for floor in known.floors if floor & spot])
        pits = [logic.pits.sensed(known.pits, spot, breeze) for breeze in (False, True)]
        enemies = [known.enemies]
        if known.maybe_enemy:
            enemies = [logic.smelled(known.enemies, spot, stench) for stench in (False, True)]
        glimmers = (False, True) if self._rules.glimmer else (False,)
        gold = [logic.searched(known.gold, spot, False, glimmer) for glimmer in glimmers]
        results = [
            (
                self._estimate.loot,
                Knowledge(known.visited | spot, floors, *clues, known.arrows, known.blurred),
            )
            for clues in product(filter(logic.pits.is_plausible, pits), filter(None, enemies), gold)
        ]
        if known.gold.maybe & spot:
            found = logic.cleared(known, spot)._replace(gold=logic.gold.taken(known.gold, spot))
            results.append((self._estimate.prize, found))
        if len(floors) < len(known.floors):
            results.append((0.0, logic.bumped(known, spot)))
        return self._weighed(known, results, 1 - self._rules.walls)

    def _hits_and_misses(self, known: Knowledge, target: Tiles, heading: int) -> list[_Outcome]:
        logic, spot = self._logic, self._sheet.step(target, (heading + 2) % 4)
        hit = logic.shot(known, spot, heading, scream=True)
        smells = [hit.enemies]
        if not self._rules.dead_stink:
            smells = [logic.smelled(hit.enemies, spot, stench) for stench in (False, True)]
        results = [(self._rules.costs.kill_reward, hit._replace(enemies=cases)) for cases in smells]
        outcomes = self._weighed(known, [*results, (0.0, logic.shot(known, spot, heading, scream=False))])
        total = sum(
            outcome.chance for outcome in outcomes
        )  # where walls may be, a far hit and a miss overlap
        return [outcome._replace(chance=outcome.chance / total) for outcome in outcomes]

    def _weighed(
        self, known: Knowledge, results: list[tuple[float, Knowledge]], share: float = 1.0
    ) -> list[_Outcome]:
        return [
            _Outcome(chance, reward, after)
            for reward, after in results
            if (chance := share * self._belief.chance(known, after))
        ]
