"""Planners for the wumpus world and the other tile games with pits and enemies."""

from planners.wumpus.base import CavePlanner
from planners.wumpus.registry import CAVE_PLANNERS

__all__ = ["CAVE_PLANNERS", "CavePlanner"]
