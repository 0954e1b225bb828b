"""A body with a brain: whiskers, drive, smoothing and the brains that join them."""
