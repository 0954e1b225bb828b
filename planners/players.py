"""The planners of each game, by name. The first is the game's default."""

from collections.abc import Mapping
from functools import partial
from typing import Any

from planners.explorer import TILE_PLANNERS, TilePlanner, TilePlannerKind
from planners.lookahead import BELIEF_PLANNERS
from planners.planner import Planner, PlannerKind
from planners.twisty import TWISTY_PLANNERS
from planners.wumpus import CAVE_PLANNERS
from world.parameters import Settings


def _explorer(kind: TilePlannerKind, rules: object, settings: Settings, seed: int) -> TilePlanner:
    return kind.build(settings)


_EXPLORERS = {
    name: PlannerKind(kind.about, kind.parameters, partial(_explorer, kind))
    for name, kind in TILE_PLANNERS.items()
}

PLAYERS: dict[str, Mapping[str, PlannerKind[Any, Any]]] = {
    "tiles": _EXPLORERS,
    **dict.fromkeys(("wumpus", "caves", "board"), CAVE_PLANNERS),
    "twisty": TWISTY_PLANNERS,
    "hunt": BELIEF_PLANNERS,
}


def new_planner(game: str, name: str, rules: object, settings: Settings, seed: int) -> Planner[Any, Any]:
    planner: Planner[Any, Any] = PLAYERS[game][name].build(rules, settings, seed)
    return planner
