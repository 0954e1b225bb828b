"""Players of the tile games with pits and enemies."""

from planners.wumpus.kinds import CAVE_PLANNERS, CavePlanner

__all__ = ["CAVE_PLANNERS", "CavePlanner"]
