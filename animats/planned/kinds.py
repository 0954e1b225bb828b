"""The planning brains, as users name them."""

from collections.abc import Callable
from functools import partial
from typing import Any

from animats.brain import BrainKind
from animats.planned.pilot import LOOK_AHEAD
from animats.planned.player import PlayerBrain, WalkerKind
from animats.planned.roaming import PATIENCE, HybridBrain, PlannedBrain
from planners.base import Planner
from planners.explorer import TILE_PLANNERS
from planners.explorer.registry import PRIORITIES, PRUNING, RIGHT_RULE
from planners.frontier.planner import Strategy
from planners.registry import GAME_PLANNERS, new_planner
from world.occupancy import RESOLUTION
from world.parameters import Parameter, Settings, Value

_MOST_RUNS = 8  # each animat keeps a grid of its own


def game_brain(game: str, name: str, walker: WalkerKind) -> BrainKind:
    return player_brain(name, GAME_PLANNERS[game][name].parameters, partial(new_planner, game, name), walker)


def player_brain(
    name: str,
    parameters: tuple[Parameter[Value], ...],
    planner: Callable[[Any, Settings, int], Planner[Any, Any]],
    walker: WalkerKind,
) -> BrainKind:
    build = partial(PlayerBrain, walker)
    told = getattr(walker, "game_parameters", ())
    return BrainKind(
        name, (*parameters, RESOLUTION), build, most_runs=_MOST_RUNS, planner=planner, game_parameters=told
    )


def roaming_brain(name: str) -> BrainKind:
    parameters = (
        *(each for each in TILE_PLANNERS[name].parameters if each.key != PRUNING.key),
        RESOLUTION,
        LOOK_AHEAD,
    )
    return BrainKind(
        name, parameters, partial(PlannedBrain, partial(_strategy, name)), explores=True, most_runs=_MOST_RUNS
    )


def hybrid_brain(name: str, reactive: BrainKind) -> BrainKind:
    parameters = PATIENCE, *roaming_brain("explorer").parameters, *reactive.parameters
    planned = partial(PlannedBrain, partial(_strategy, "explorer"))
    return BrainKind(
        name, parameters, partial(HybridBrain, reactive.build, planned), explores=True, most_runs=_MOST_RUNS
    )


def _strategy(name: str, settings: Settings) -> Strategy:
    if name == "explorer":
        return Strategy(pockets_first=True)
    own = {each.key: bool(settings[each]) for each in TILE_PLANNERS[name].parameters}
    return Strategy(right_rule=own[RIGHT_RULE.key], smallest_first=own[PRIORITIES.key])
