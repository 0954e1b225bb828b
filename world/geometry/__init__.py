"""The true static world: terrain, grids, free space and where things are placed. Brains never import it."""
