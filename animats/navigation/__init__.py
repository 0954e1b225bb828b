"""Driving to a place: a navigator maps and plans, and a pilot follows its route."""
