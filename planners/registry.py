"""The planner factories of each game, by name. A game's first planner is its default."""

from collections.abc import Mapping
from typing import Any

from planners.base import Planner, PlannerFactory
from world.core.lazy import LazyTable
from world.parameters import Settings

GAME_PLANNERS: LazyTable[Mapping[str, PlannerFactory[Any, Any]]] = LazyTable(
    tiles="planners.explorer:TILE_PLANNERS",
    wumpus="planners.wumpus:CAVE_PLANNERS",
    caves="planners.wumpus.registry:FOR_ANY_SIZE",
    board="planners.wumpus:CAVE_PLANNERS",
    twisty="planners.twisty:TWISTY_PLANNERS",
    hunt="planners.lookahead:BELIEF_PLANNERS",
)


def new_planner(game: str, name: str, rules: object, settings: Settings, seed: int) -> Planner[Any, Any]:
    """Build a planner, given its game's name and its own."""
    planner: Planner[Any, Any] = GAME_PLANNERS[game][name].build(rules, settings, seed)
    return planner
