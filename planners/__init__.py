"""Planners, which turn percepts into discrete actions or routes. A planner never sees the true world."""
