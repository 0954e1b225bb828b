"""Simulated play in the service of precalculated tables."""
