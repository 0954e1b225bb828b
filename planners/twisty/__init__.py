"""Planners for the token maze."""

from planners.twisty.base import TwistyPlanner
from planners.twisty.registry import TWISTY_PLANNERS

__all__ = ["TWISTY_PLANNERS", "TwistyPlanner"]
