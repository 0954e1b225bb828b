"""The tile games, with walls, items, homes and dangers. Planners may import only `moves` and `rules`."""
