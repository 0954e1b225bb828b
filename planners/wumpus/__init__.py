"""Players of the tile games with pits and enemies."""

from planners.wumpus.kinds import CAVE_PLANNERS
from planners.wumpus.player import CavePlayer

__all__ = ["CAVE_PLANNERS", "CavePlayer"]
