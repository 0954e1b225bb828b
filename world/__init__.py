"""What exists, and its rules. Lengths are metres, times seconds, angles radians, and y is up."""
