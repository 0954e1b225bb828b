"""The tile world: a game of walls, items, homes and dangers. Planners may import only `moves` and `rules`."""
