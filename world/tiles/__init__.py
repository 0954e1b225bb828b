"""The tile world: a discrete game of walls, items and homes. Planners may import only `moves`."""
