"""Frontier-based explorers of the tile world."""

from planners.explorer.planner import TilePlanner
from planners.explorer.registry import TILE_PLANNERS, ExplorerFactory

__all__ = ["TILE_PLANNERS", "ExplorerFactory", "TilePlanner"]
