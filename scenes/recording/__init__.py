"""Runs as MCAP files. docs/recordings.md describes the format."""
