"""Partly hidden worlds: their models, the game that plays one, and the hunt."""
