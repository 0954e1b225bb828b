"""Executors, which carry out a game's discrete actions with a body."""
