"""Planning routes at any angle over an occupancy grid: to the unknown, or through it to a goal."""
