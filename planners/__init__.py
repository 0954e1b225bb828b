"""Percepts in, discrete actions out. A planner never sees the true world."""
