"""The players by name."""

from planners.base import PlannerFactory
from planners.twisty.baselines import GreedyPlayer, RandomPlayer
from planners.twisty.player import TwistyPlanner
from world.parameters import Settings
from world.twisty.moves import TwistyRules


def _cartographer(rules: TwistyRules, _: Settings, seed: int) -> TwistyPlanner:
    from planners.twisty.cartographer import Cartographer  # It loads numba.

    return Cartographer(rules, seed)


TWISTY_PLANNERS: dict[str, PlannerFactory[TwistyRules, TwistyPlanner]] = {
    "cartographer": PlannerFactory(
        "Weighs the maps that fit all it has seen, and moves its tokens to test them", (), _cartographer
    ),
    "greedy": PlannerFactory(
        "Drops a token in each new room and prefers untried exits",
        (),
        lambda rules, _, seed: GreedyPlayer(rules, seed),
    ),
    "random": PlannerFactory("Takes any exit", (), lambda rules, _, seed: RandomPlayer(seed)),
}
