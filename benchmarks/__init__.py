"""Measurements of speed and quality. Each script runs as `python -m benchmarks.NAME`."""
