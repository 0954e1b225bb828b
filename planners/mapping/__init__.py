"""Maps that a planner builds from its percepts."""
