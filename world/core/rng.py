"""Named random streams. Each is a function of a run's seed and its name, so none disturbs another.

The generator that kernels use is in `kernel_rng`, so that this module does not load numba.
"""

from hashlib import blake2b

import numpy as np


def stream_seed(seed: int, name: str, animat: int = 0) -> int:
    """A 64-bit seed for one stream of one run."""
    return int.from_bytes(blake2b(f"{seed} {name} {animat}".encode(), digest_size=8).digest())


def stream(seed: int, name: str) -> np.random.Generator:
    """A numpy generator for one stream of one run."""
    return np.random.default_rng(stream_seed(seed, name))
