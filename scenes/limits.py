"""Limits that both scene files and the command line enforce."""

MAX_TICKS = 1_000_000_000
MAX_SEED = 10**18
MAX_SEEDS = 1_000_000
