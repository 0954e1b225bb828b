"""What every layer may import: errors, files, compiled kernels, random streams and percepts."""
