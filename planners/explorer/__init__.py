"""Explorers of the tile world."""

from planners.explorer.kinds import TILE_PLANNERS, TilePlannerKind
from planners.explorer.planner import TilePlanner

__all__ = ["TILE_PLANNERS", "TilePlanner", "TilePlannerKind"]
