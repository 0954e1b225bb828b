"""The players by name."""

from planners.planner import PlannerKind
from planners.twisty.baselines import GreedyPlayer, RandomPlayer
from planners.twisty.player import TwistyPlanner
from world.parameters import Settings
from world.twisty.moves import TwistyRules


def _cartographer(rules: TwistyRules, _: Settings, seed: int) -> TwistyPlanner:
    from planners.twisty.cartographer import Cartographer  # It loads numba.

    return Cartographer(rules, seed)


TWISTY_PLANNERS: dict[str, PlannerKind[TwistyRules, TwistyPlanner]] = {
    "cartographer": PlannerKind(
        "Weighs the maps that fit all it has seen, and moves its tokens to test them", (), _cartographer
    ),
    "greedy": PlannerKind(
        "Drops a token in each new room and prefers untried exits",
        (),
        lambda rules, _, seed: GreedyPlayer(rules, seed),
    ),
    "random": PlannerKind("Takes any exit", (), lambda rules, _, seed: RandomPlayer(seed)),
}
