"""Brains that map what they feel, plan on that map, and have a pilot drive the plan."""
