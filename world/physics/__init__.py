"""Rigid-body physics on pymunk, for many independent runs at once.

`Bodies` holds the state as arrays, `Physics` advances it by a tick, and `RayCaster` measures ranges in it.
"""
