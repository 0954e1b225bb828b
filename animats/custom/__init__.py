"""Brains that users write in Python, or drive from outside."""
