"""The token maze: a game of rooms that look alike. Planners may import only `moves`."""
