"""The planners of each game, by name. The first is the game's default."""

from collections.abc import Mapping
from functools import partial
from typing import Any

from planners.explorer import TILE_PLANNERS, TilePlanner, TilePlannerKind
from planners.planner import Planner, PlannerKind
from world.lazy import LazyTable
from world.parameters import Settings
from world.tiles.rules import TileRules


def _explorer(kind: TilePlannerKind, rules: TileRules, settings: Settings, seed: int) -> TilePlanner:
    return kind.build(settings, rules.costs)


_EXPLORERS = {
    name: PlannerKind(kind.about, kind.parameters, partial(_explorer, kind))
    for name, kind in TILE_PLANNERS.items()
}

PLAYERS: LazyTable[Mapping[str, PlannerKind[Any, Any]]] = LazyTable(
    tiles="planners.players:_EXPLORERS",
    wumpus="planners.wumpus:CAVE_PLANNERS",
    caves="planners.wumpus.kinds:FOR_ANY_SIZE",
    board="planners.wumpus:CAVE_PLANNERS",
    twisty="planners.twisty:TWISTY_PLANNERS",
    hunt="planners.lookahead:BELIEF_PLANNERS",
)


def new_planner(game: str, name: str, rules: object, settings: Settings, seed: int) -> Planner[Any, Any]:
    """It gets only its own settings, since the others tell of the world."""
    kind = PLAYERS[game][name]
    own = Settings({parameter.key: settings[parameter] for parameter in kind.parameters})
    planner: Planner[Any, Any] = kind.build(rules, own, seed)
    return planner
