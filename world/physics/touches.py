"""Counting collisions and feeling bumps.

A contact begins when a body is touched from a direction more than 45° from any in which it was touched
one step earlier. So sliding from one piece of a wall to the next is no new collision, but a corner is.
"""

import math

from world.arrays import Bools, Floats, Ints
from world.kernels import inlined, kernel
from world.physics.bodies import COS, SIN

SECTORS = 32
_SAME_CONTACT = 4  # sectors to either side
_FRONT = math.cos(math.radians(85))
_LAST, _NOW = range(2)


@inlined
def _turned(sectors: int, by: int) -> int:
    by %= SECTORS
    return (sectors << by | sectors >> (SECTORS - by)) & ((1 << SECTORS) - 1)


@kernel
def note_touches(
    pairs: Ints,
    normals: Floats,
    ids: Ints,
    rows: Ints,
    facing: Floats,
    touches: Ints,
    collisions: Ints,
    bumped: Bools,
) -> None:
    """Take in one step's contacts. `touches` holds each body's touched sectors as bits."""
    for end in range(len(pairs)):
        first, sign = end - end % 2, 1 - end % 2 * 2
        x, y = sign * normals[first], sign * normals[first + 1]
        for slot in range(len(ids)):
            if ids[slot] == pairs[end]:
                row = rows[slot]
                touches[row, _NOW] |= _turned(1, round(math.atan2(y, x) / math.tau * SECTORS))
                bumped[row] |= x * facing[row, COS] + y * facing[row, SIN] > _FRONT
                break
    for row in rows:
        fresh = touches[row, _NOW]
        for by in range(-_SAME_CONTACT, _SAME_CONTACT + 1):
            fresh &= ~_turned(touches[row, _LAST], by)
        leaders = fresh
        for by in range(1, _SAME_CONTACT + 1):
            leaders &= ~_turned(fresh, by)
        while leaders:
            collisions[row] += 1
            leaders &= leaders - 1
        touches[row, _LAST], touches[row, _NOW] = touches[row, _NOW], 0
