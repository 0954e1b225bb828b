"""Expectimax over states of knowledge: what a risk or a shot is worth, compared with going home.

The search has an `effort`, which each turn of events uses up the more, the less likely it is. Where the
effort runs out, an estimate takes over. Every value is a pure function of knowledge and effort.
"""

import math
from collections.abc import Iterator
from functools import lru_cache
from itertools import product
from typing import NamedTuple

from planners.wumpus.belief import Belief
from planners.wumpus.clues import cache_size
from planners.wumpus.knowledge import Knowledge
from planners.wumpus.sheet import Tiles, spots

_MOST_EFFORT = 12
"""In halves of a bit: this follows a turn of events down to a chance of 1 in 64."""
_MOST_EFFORT_IF_SOLVABLE = 18
"""The estimate does not know that the gold can be reached, so it is called on later."""
_EFFORT_TIMES_TILES = 300
"""In a larger room each state is dearer and comes up less often, so the search is shallower."""
_MOST_VENTURES_AHEAD = 4

# For the estimate.
_RINGS = 6
_PITS_THAT_BLOCK = 2.5
_CHANCE_TO_FREE = 0.7


class Venture(NamedTuple):
    """A step onto an unproven tile, or a shot at one."""

    target: Tiles
    danger: float = 0.0
    heading: int | None = None
    """That of a shot, which is fired from the tile before the target."""


class LookAhead:
    def __init__(self, belief: Belief, max_risk: float) -> None:
        self._belief, self._logic, self._max_risk = belief, belief.logic, max_risk
        self._rules = rules = belief.logic.rules
        self._sheet = sheet = belief.logic.sheet
        costs = rules.costs
        self._prize = costs.home_reward + costs.item_reward - costs.grab if rules.quest else 0.0
        self._loss = costs.death + (0.0 if rules.quest else costs.home_reward)
        self._loot = 0.0 if rules.quest else rules.items.chance * max(0.0, costs.item_reward - costs.grab)
        """What an unknown tile of a cave holds on average."""
        self._walk = 2 * costs.move + costs.turn
        """About what one more tile costs, with its share of the way back."""
        pit_chance = rules.pits.chance + (rules.pits.count or 0) / sheet.all.bit_count()
        self._spread = (1 - pit_chance) ** _PITS_THAT_BLOCK * (1 - rules.walls)
        """About the chance that exploring gets one tile further."""
        self._value = lru_cache(cache_size(sheet))(self._best_value)
        self._arrivals = lru_cache(cache_size(sheet) // 2)(self._list_arrivals)
        self.ventures = lru_cache(cache_size(sheet) // 4)(self._list_ventures)

    def worth(self, known: Knowledge, venture: Venture) -> float:
        """The expected gain from a venture and from all that follows it, without the way there."""
        effort = 0
        if self._belief.is_small:
            most = _MOST_EFFORT_IF_SOLVABLE if self._rules.solvable else _MOST_EFFORT
            effort = min(most, _EFFORT_TIMES_TILES // self._sheet.all.bit_count())
            effort -= round(math.log2(len(known.floors)))
        return self._worth(self._belief.near(known, venture.target)[0], venture, effort)

    def _list_ventures(self, known: Knowledge) -> tuple[Venture, ...]:
        """Those that are allowed and might pay, with the shots first and then the least danger."""
        frontier = self._logic.frontier(known)
        shots = [
            Venture(target, heading=heading)
            for heading in range(4 * bool(known.arrows))
            for target in spots(self._sheet.step(known.visited, heading) & frontier & known.maybe_enemy)
        ]
        if known.gold.taken:
            return tuple(shots) if self._rules.costs.kill_reward > self._rules.costs.shot else ()
        most = self._prize + self._loot * 2 * _RINGS**2 + known.arrows * self._rules.costs.kill_reward
        risks = []
        for target in spots(frontier if self._max_risk else 0):
            near, exact = self._belief.near(known, target)
            danger = self._belief.danger(near, target)
            if exact and danger <= self._max_risk and (1 - danger) * most > danger * self._loss:
                risks.append(Venture(target, danger))
        return (*shots, *sorted(risks, key=lambda risk: round(risk.danger, 9)))

    def _best_value(self, known: Knowledge, effort: int) -> float:
        if known.gold.taken:
            return 0.0
        safe = self._logic.frontier(known) & known.safe
        if effort <= 0:
            return self._estimate(known, safe)
        if safe:  # all of them will be entered, so their order changes only the walking
            return max(0.0, self._worth(known, Venture(safe & -safe), effort) - self._walk)
        ventures = self.ventures(known)[:_MOST_VENTURES_AHEAD]
        return max([0.0, *(self._worth(known, it, effort - len(ventures)) - self._walk for it in ventures)])

    def _worth(self, known: Knowledge, venture: Venture, effort: int) -> float:
        if venture.heading is None:
            total, outcomes = -venture.danger * self._loss, self._arrivals(known, venture.target)
        else:
            total, outcomes = (
                -self._rules.costs.shot,
                tuple(self._shots(known, venture.target, venture.heading)),
            )
        for chance, reward, after in outcomes:
            surprise = max(1, round(-2 * math.log2(chance)))
            total += chance * (reward + self._value(after, max(0, effort - surprise)))
        return total

    def _list_arrivals(self, known: Knowledge, spot: Tiles) -> tuple[tuple[float, float, Knowledge], ...]:
        """The chance, the reward and the knowledge for each way to survive a step."""
        logic, floors = self._logic, tuple([floor for floor in known.floors if floor & spot])
        pits = [logic.pits.sensed(known.pits, spot, breeze) for breeze in (False, True)]
        enemies = [known.enemies]
        if known.maybe_enemy:
            enemies = [logic.smelled(known.enemies, spot, stench) for stench in (False, True)]
        gold = [logic.searched(known.gold, spot, False, bool(it)) for it in range(1 + self._rules.glimmer)]
        outcomes = [
            (self._loot, Knowledge(known.visited | spot, floors, *clues, known.arrows, known.blurred))
            for clues in product(
                filter(logic.pits.is_plausible, pits),
                filter(None, enemies),
                filter(logic.gold.is_plausible, gold),
            )
        ]
        if known.gold.maybe & spot:
            found = logic.cleared(known, spot)._replace(gold=logic.gold.taken(known.gold, spot))
            outcomes.append((self._prize, found))
        if len(floors) < len(known.floors):
            outcomes.append((0.0, logic.bumped(known, spot)))
        chances = [self._belief.chance(known, after) * (1 - self._rules.walls) for _, after in outcomes]
        return tuple((chance, *outcome) for chance, outcome in zip(chances, outcomes, strict=True) if chance)

    def _shots(
        self, known: Knowledge, target: Tiles, heading: int
    ) -> Iterator[tuple[float, float, Knowledge]]:
        logic, spot = self._logic, self._sheet.step(target, (heading + 2) % 4)
        outcomes = []
        for scream in (False, True):
            after = logic.shot(known, spot, heading, scream)
            smells = [after.enemies]
            if scream and not self._rules.dead_stink:
                smells = [logic.smelled(after.enemies, spot, stench) for stench in (False, True)]
            reward = scream * self._rules.costs.kill_reward
            outcomes += [(reward, after._replace(enemies=cases)) for cases in smells]
        chances = [self._belief.chance(known, after) for _, after in outcomes]
        total = sum(chances)  # above 1 where unknown walls make a miss and a far hit overlap
        return ((chance / total, *it) for chance, it in zip(chances, outcomes, strict=True) if chance)

    def _estimate(self, known: Knowledge, safe: Tiles) -> float:
        """The safe tiles, those that an arrow may free, and less of each further ring of tiles round them."""
        frontier = self._logic.frontier(known)
        guarded = frontier & known.maybe_enemy & ~known.pits.maybe if known.arrows else 0
        beyond = known.floor & ~(known.visited | frontier)
        total = 0.0
        for ring, weight in ((safe, 1.0), (guarded, _CHANCE_TO_FREE)):
            gain = 0.0
            for _ in range(_RINGS):
                if not ring:
                    break
                gain += weight * self._yield(known, ring)
                ring, weight = self._sheet.beside(ring) & beyond, weight * self._spread
                beyond ^= ring
            total += max(0.0, gain)
        return total

    def _yield(self, known: Knowledge, tiles: Tiles) -> float:
        """What walking over some tiles brings, if each size that the room may have is as likely."""
        total = 0.0
        for floor in known.floors:
            total += (self._loot - self._walk) * (tiles & floor).bit_count()
            if gold := known.gold.maybe & floor:
                total += self._prize * (tiles & gold).bit_count() / gold.bit_count()
        return total / len(known.floors)
