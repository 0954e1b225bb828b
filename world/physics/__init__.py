"""Bodies in pymunk."""
