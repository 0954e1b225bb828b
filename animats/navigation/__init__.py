"""A navigator that maps and plans, a pilot that follows its route, and the brains that explore with them."""
