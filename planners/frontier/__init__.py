"""Route planning over an occupancy grid: to the frontier of the unknown, or through it to a goal."""
