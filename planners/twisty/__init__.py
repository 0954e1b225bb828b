"""Players of the token maze."""

from planners.twisty.kinds import TWISTY_PLANNERS
from planners.twisty.player import TwistyPlanner

__all__ = ["TWISTY_PLANNERS", "TwistyPlanner"]
