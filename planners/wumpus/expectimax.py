"""Expectimax over knowledge states: what a risky step or a shot is worth, compared with going home.

The search has a budget in place of a depth. Each outcome uses up its surprisal, so likely lines are followed
further. Where the budget runs out, a heuristic takes over. Values depend only on knowledge and budget.
"""

import math
from functools import lru_cache
from itertools import product
from typing import NamedTuple

from planners.wumpus.bitboard import TileSet, single_bits
from planners.wumpus.constraints import cache_size
from planners.wumpus.knowledge_base import CaveLogic, KnowledgeBase
from planners.wumpus.posterior import Posterior

_RINGS = 6
"""How many rings of unknown tiles beyond the frontier the heuristic counts."""
_PITS_THAT_BLOCK = 2.5
"""The number of new tiles beside a tile, any of which stops the way on if it is a pit."""
_CHANCE_TO_FREE = 0.7
"""The heuristic's chance that an arrow opens a tile which only an enemy may hold."""

_MAX_BUDGET = 12
"""In half bits of surprisal: this follows a line of play down to a probability of 1 in 64."""
_MAX_BUDGET_IF_SOLVABLE = 18
"""Larger, since the heuristic does not know that the gold can be reached."""
_BUDGET_TIMES_TILES = 300
"""In a larger room each state costs more and recurs less often, so the search is shallower."""
_MAX_BRANCHING = 4


class LeafHeuristic:
    """An estimate, without search, of the gain from exploring on from a knowledge state."""

    def __init__(self, logic: CaveLogic, counts_on_arrows: bool) -> None:
        self._logic, self._counts_on_arrows = logic, counts_on_arrows
        rules, costs = logic.rules, logic.rules.costs
        self.gold_value = costs.home_reward + costs.item_reward - costs.grab if rules.quest else 0.0
        """The gain from finding the gold."""
        self.tile_value = (
            0.0 if rules.quest else rules.items.chance * max(0.0, costs.item_reward - costs.grab)
        )
        """The mean gain from the items on an unknown tile of a cave."""
        self.tile_cost = 2 * costs.move + costs.turn
        """About what one more tile costs, with its share of the way back."""
        pit_chance = rules.pits.chance + (rules.pits.count or 0) / logic.bitboard.all.bit_count()
        self._onward = (1 - pit_chance) ** _PITS_THAT_BLOCK * (1 - rules.walls)
        """About the chance that exploring gets one tile further."""

    def value(self, known: KnowledgeBase, safe: TileSet) -> float:
        """The gain from the safe tiles, those that an arrow may free, and discounted rings round both."""
        frontier = self._logic.frontier(known)
        guarded = 0
        if known.arrows and self._counts_on_arrows:
            guarded = frontier & known.maybe_enemy & ~known.pits.maybe
        beyond, total = known.floor & ~(known.visited | frontier), 0.0
        for ring, weight, gain in (
            (safe, 1.0, 0.0),
            (guarded, _CHANCE_TO_FREE, -self._logic.rules.costs.shot),
        ):
            for _ in range(_RINGS):
                if not ring:
                    break
                gain += weight * self._walk_gain(known, ring)
                ring, weight = self._logic.bitboard.neighbours(ring) & beyond, weight * self._onward
                beyond ^= ring
            total += max(0.0, gain)
        return total

    def _walk_gain(self, known: KnowledgeBase, tiles: TileSet) -> float:
        """The gain from walking over some tiles, if the room's possible sizes are equally likely."""
        total = 0.0
        for floor in known.floors:
            total += (self.tile_value - self.tile_cost) * (tiles & floor).bit_count()
            if gold := known.gold.maybe & floor:
                total += self.gold_value * (tiles & gold).bit_count() / gold.bit_count()
        return total / len(known.floors)


class UncertainAction(NamedTuple):
    """A step onto a tile that is not proven safe, or a shot at one."""

    target: TileSet
    danger: float = 0.0
    heading: int | None = None
    """None for a step. A shot is fired along this heading, from the tile before the target."""


class _ChanceBranch(NamedTuple):
    """One outcome of an action."""

    chance: float
    reward: float
    known: KnowledgeBase


class Expectimax:
    """A memoised expectimax search. Call `evaluate`. No step riskier than `max_risk` is considered."""

    def __init__(self, posterior: Posterior, max_risk: float) -> None:
        self._posterior, self._logic, self._max_risk = posterior, posterior.logic, max_risk
        self._rules, self._bitboard = posterior.logic.rules, posterior.logic.bitboard
        self._heuristic = LeafHeuristic(posterior.logic, counts_on_arrows=posterior.is_small)
        costs, size = self._rules.costs, cache_size(self._bitboard)
        self._loss = costs.death + (0.0 if self._rules.quest else costs.home_reward)
        most = _MAX_BUDGET_IF_SOLVABLE if self._rules.solvable else _MAX_BUDGET
        self._budget = min(most, _BUDGET_TIMES_TILES // self._bitboard.all.bit_count()) * posterior.is_small
        self.evaluate = lru_cache(size)(self._evaluate)
        self._value = lru_cache(size)(self._max_node)
        self._options = lru_cache(size // 4)(self._best_options)
        self._step_outcomes = lru_cache(size // 4)(self._list_step_outcomes)

    def _evaluate(
        self, known: KnowledgeBase, target: TileSet, heading: int | None
    ) -> tuple[UncertainAction, float] | None:
        """A shot or, without a heading, a step, with its expected gain. None if it cannot pay."""
        option = self._risk(known, target) if heading is None else self._shot(known, target, heading)
        if option is None:
            return None
        budget = self._budget - round(math.log2(len(known.floors)))
        return option, self._chance_node(self._posterior.restrict(known, target)[0], option, budget)

    def _risk(self, known: KnowledgeBase, target: TileSet) -> UncertainAction | None:
        if known.gold.taken or not self._max_risk:
            return None
        most, rules = self._gain_bound(known, target), self._rules
        least_danger = rules.pits.chance if target & known.pits.maybe and len(known.floors) == 1 else 0
        if most <= least_danger * self._loss:
            return None
        near, exact = self._posterior.restrict(known, target)
        danger = self._posterior.danger(near, target) if exact else 1.0
        pays = danger <= self._max_risk and (1 - danger) * most > danger * self._loss
        return UncertainAction(target, danger) if pays else None

    def _shot(self, known: KnowledgeBase, target: TileSet, heading: int) -> UncertainAction | None:
        if not (known.arrows and target & known.maybe_enemy):
            return None
        costs = self._rules.costs
        around = self._bitboard.neighbours(self._bitboard.step(target, (heading + 2) % 4))
        most = self._gain_bound(known, around & known.maybe_enemy & ~known.pits.maybe) + costs.kill_reward
        return UncertainAction(target, heading=heading) if most > costs.shot else None

    def _gain_bound(self, known: KnowledgeBase, opened: TileSet) -> float:
        """A quick bound on what the search can find if some tiles of the frontier turn out to be safe."""
        if known.gold.taken:
            return 0.0
        if self._posterior.is_small:
            return self._heuristic.gold_value + known.arrows * self._rules.costs.kill_reward
        return 2 * self._heuristic.value(known, opened & known.floor)

    def _best_options(self, known: KnowledgeBase) -> list[UncertainAction]:
        """The few actions to branch on: shots first, and then the least dangerous steps."""
        frontier = self._logic.frontier(known)
        shots = [
            self._shot(known, target, heading)
            for heading in range(4)
            for target in single_bits(self._bitboard.step(known.visited, heading) & frontier)
        ]
        risks = filter(None, (self._risk(known, target) for target in single_bits(frontier)))
        options = [*filter(None, shots), *sorted(risks, key=lambda risk: round(risk.danger, 9))]
        return options[:_MAX_BRANCHING]

    def _max_node(self, known: KnowledgeBase, budget: int) -> float:
        """The value of the best action, or 0 for going home."""
        if known.gold.taken:
            return 0.0
        safe = self._logic.frontier(known) & known.safe
        if not budget:
            return self._heuristic.value(known, safe)
        if safe:  # all of them will be entered, so their order changes only the walking
            step = UncertainAction(safe & -safe)
            return max(0.0, self._chance_node(known, step, budget) - self._heuristic.tile_cost)
        options = self._options(known)
        values = (self._chance_node(known, option, budget - len(options)) for option in options)
        return max(0.0, max(values, default=0.0) - self._heuristic.tile_cost)

    def _chance_node(self, known: KnowledgeBase, option: UncertainAction, budget: int) -> float:
        """An action's expected value over its outcomes."""
        if option.heading is None:
            total, outcomes = -option.danger * self._loss, self._step_outcomes(known, option.target)
        else:
            total = -self._rules.costs.shot
            outcomes = self._shot_outcomes(known, option.target, option.heading)
        for chance, reward, after in outcomes:
            surprisal = max(1, round(-2 * math.log2(chance)))
            total += chance * (reward + self._value(after, max(0, budget - surprisal)))
        return total

    def _list_step_outcomes(self, known: KnowledgeBase, bit: TileSet) -> list[_ChanceBranch]:
        """Each way to survive a step. A bump into a cave's wall is left out, as it gains nothing."""
        logic, floors = self._logic, tuple([floor for floor in known.floors if floor & bit])
        pits = [logic.pits.after_sensing(known.pits, bit, breeze) for breeze in (False, True)]
        enemies = [known.enemies]
        if known.maybe_enemy:
            enemies = [logic.after_smelling(known.enemies, bit, stench) for stench in (False, True)]
        glimmers = (False, True) if self._rules.glimmer else (False,)
        gold = [logic.after_searching(known.gold, bit, False, glimmer) for glimmer in glimmers]
        results = [
            (
                self._heuristic.tile_value,
                KnowledgeBase(known.visited | bit, floors, *constraints, known.arrows, known.relaxed),
            )
            for constraints in product(filter(logic.pits.is_plausible, pits), filter(None, enemies), gold)
        ]
        if known.gold.maybe & bit:
            found = logic.exclude(known, bit)._replace(gold=logic.gold.after_removal(known.gold, bit))
            results.append((self._heuristic.gold_value, found))
        if len(floors) < len(known.floors):
            results.append((0.0, logic.after_bump(known, bit)))
        return self._with_chances(known, results, 1 - self._rules.walls)

    def _shot_outcomes(self, known: KnowledgeBase, target: TileSet, heading: int) -> list[_ChanceBranch]:
        logic, bit = self._logic, self._bitboard.step(target, (heading + 2) % 4)
        hit = logic.after_shot(known, bit, heading, scream=True)
        smells = [hit.enemies]
        if not self._rules.dead_stink:
            smells = [logic.after_smelling(hit.enemies, bit, stench) for stench in (False, True)]
        results = [(self._rules.costs.kill_reward, hit._replace(enemies=cases)) for cases in smells]
        outcomes = self._with_chances(
            known, [*results, (0.0, logic.after_shot(known, bit, heading, scream=False))]
        )
        # Where there may be walls, a far hit and a miss overlap, so the chances need normalising.
        total = sum(outcome.chance for outcome in outcomes)
        return [outcome._replace(chance=outcome.chance / total) for outcome in outcomes]

    def _with_chances(
        self, known: KnowledgeBase, results: list[tuple[float, KnowledgeBase]], share: float = 1.0
    ) -> list[_ChanceBranch]:
        return [
            _ChanceBranch(chance, reward, after)
            for reward, after in results
            if (chance := share * self._posterior.conditional(known, after))
        ]
