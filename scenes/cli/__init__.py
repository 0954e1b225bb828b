"""The `animats` command. Each subcommand imports what it needs only when it runs, to start quickly."""

import gc
import os

# These must come before any command's module imports numpy or numba.
os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")  # idle BLAS threads only burn CPU here
gc.set_threshold(100_000)  # numba makes so many objects that collecting them slows start-up and exit
