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
from world.tiles.rules import TileRules


def _explorer(kind: TilePlannerKind, rules: TileRules, settings: Settings, seed: int) -> TilePlanner:
    return kind.build(settings, rules.costs)


_EXPLORERS = {
    name: PlannerKind(kind.about, kind.parameters, partial(_explorer, kind))
    for name, kind in TILE_PLANNERS.items()
}

PLAYERS: dict[str, Mapping[str, PlannerKind[Any, Any]]] = {
    "tiles": _EXPLORERS,
    "wumpus": CAVE_PLANNERS,
    "caves": {"reasoner": CAVE_PLANNERS["reasoner"]},  # the board's robot must be told the size
    "board": CAVE_PLANNERS,
    "twisty": TWISTY_PLANNERS,
    "hunt": BELIEF_PLANNERS,
}


def new_planner(game: str, name: str, rules: object, settings: Settings, seed: int) -> Planner[Any, Any]:
    """It gets only its own settings, since the others tell of the world."""
    kind = PLAYERS[game][name]
    own = Settings({parameter.key: settings[parameter] for parameter in kind.parameters})
    planner: Planner[Any, Any] = kind.build(rules, own, seed)
    return planner
