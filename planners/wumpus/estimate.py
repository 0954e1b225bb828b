"""What exploring on from a state of knowledge will bring, guessed without a search."""

from planners.wumpus.knowledge import Knowledge, Logic
from planners.wumpus.sheet import Tiles

_RINGS = 6
_PITS_THAT_BLOCK = 2.5
"""The number of new tiles beside a tile, any of which stops the way on if it is a pit."""
_CHANCE_TO_FREE = 0.7
"""That an arrow opens a tile which only an enemy may hold."""


class Estimate:
    def __init__(self, logic: Logic, counts_on_arrows: bool) -> None:
        self._logic, self._counts_on_arrows = logic, counts_on_arrows
        rules, costs = logic.rules, logic.rules.costs
        self.prize = costs.home_reward + costs.item_reward - costs.grab if rules.quest else 0.0
        """For finding the gold."""
        self.loot = 0.0 if rules.quest else rules.items.chance * max(0.0, costs.item_reward - costs.grab)
        """What an unknown tile of a cave holds on average."""
        self.walk = 2 * costs.move + costs.turn
        """About what one more tile costs, with its share of the way back."""
        pit_chance = rules.pits.chance + (rules.pits.count or 0) / logic.sheet.all.bit_count()
        self._onward = (1 - pit_chance) ** _PITS_THAT_BLOCK * (1 - rules.walls)
        """About the chance that exploring gets one tile further."""

    def of(self, known: Knowledge, safe: Tiles) -> float:
        """The safe tiles, those that an arrow may free, and less of each further ring of tiles round them."""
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
                gain += weight * self._yield(known, ring)
                ring, weight = self._logic.sheet.beside(ring) & beyond, weight * self._onward
                beyond ^= ring
            total += max(0.0, gain)
        return total

    def _yield(self, known: Knowledge, tiles: Tiles) -> float:
        """What walking over some tiles brings, if each size that the room may have is as likely."""
        total = 0.0
        for floor in known.floors:
            total += (self.loot - self.walk) * (tiles & floor).bit_count()
            if gold := known.gold.maybe & floor:
                total += self.prize * (tiles & gold).bit_count() / gold.bit_count()
        return total / len(known.floors)
