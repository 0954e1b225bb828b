"""Brains that users write in Python: their base classes, and how they are loaded and run."""
