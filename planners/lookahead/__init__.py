"""POMDP planning by look-ahead search over beliefs, with tables of precalculated decisions."""

from planners.lookahead.registry import BELIEF_PLANNERS

__all__ = ["BELIEF_PLANNERS"]
