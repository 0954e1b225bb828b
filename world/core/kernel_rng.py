"""Random numbers inside kernels, from one SplitMix64 state a row.

numpy's generators cannot be held in an array, and a shared one would tie a run to its batch.
"""

import math

import numpy as np

from world.core.arrays import Floats, Words
from world.core.kernels import allocating_kernel, inlined


@inlined
def uniform(states: Words, row: int) -> float:
    """The next number of a row's stream, uniform in [0, 1)."""
    states[row] += np.uint64(0x9E3779B97F4A7C15)
    bits = states[row]
    bits = (bits ^ (bits >> np.uint64(30))) * np.uint64(0xBF58476D1CE4E5B9)
    bits = (bits ^ (bits >> np.uint64(27))) * np.uint64(0x94D049BB133111EB)
    bits ^= bits >> np.uint64(31)
    return float(bits >> np.uint64(11)) * 2.0**-53


@inlined
def normal_pair(states: Words, row: int) -> tuple[float, float]:
    """Two independent standard normal numbers, by Marsaglia's polar method."""
    x = y = square = 0.0
    while not 0 < square < 1:
        x, y = 2 * uniform(states, row) - 1, 2 * uniform(states, row) - 1
        square = x * x + y * y
    scale = math.sqrt(-2 * math.log(square) / square)
    return x * scale, y * scale


@allocating_kernel
def standard_normal(states: Words) -> Floats:
    """One standard normal number from each row's stream. It is for sensors that are written with numpy."""
    numbers = np.empty(len(states))
    for row in range(len(states)):
        numbers[row] = normal_pair(states, row)[0]
    return numbers
