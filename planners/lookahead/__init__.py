"""Looking ahead over beliefs in a partly hidden world, with precalculated decisions."""

from planners.lookahead.kinds import BELIEF_PLANNERS

__all__ = ["BELIEF_PLANNERS"]
