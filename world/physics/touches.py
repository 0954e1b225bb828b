"""Counting collisions and feeling bumps.

A contact begins when a body is touched from a direction more than 45° from any in which it was touched
one step earlier. So sliding from one piece of a wall to the next is no new collision, but a corner is.
"""

import math

from world.arrays import Bools, Floats, Ints
from world.kernels import inlined, kernel
from world.physics.bodies import COS, SIN

SECTORS = 32
"""The number of directions into which the contacts around a body are sorted."""
_SAME_CONTACT_SECTORS = 4  # sectors to either side
_FRONT_COSINE = math.cos(math.radians(85))
_LAST, _NOW = range(2)


@inlined
def _rotate_bits(sectors: int, by: int) -> int:
    by %= SECTORS
    return (sectors << by | sectors >> (SECTORS - by)) & ((1 << SECTORS) - 1)


@kernel
def _record_contacts(
    pairs: Ints,
    normals: Floats,
    ids: Ints,
    rows: Ints,
    facing: Floats,
    contact_sectors: Ints,
    collisions: Ints,
    bumped: Bools,
) -> None:
    """Update `contact_sectors`, `collisions` and `bumped` from the contacts of one step.

    A collision is counted when a body is touched from a direction more than 45° from any in which it was
    touched one step earlier. So sliding from one piece of a wall to the next is not one, but a corner is.
    """
    for end in range(len(pairs)):
        first, sign = end - end % 2, 1 - end % 2 * 2
        x, y = sign * normals[first], sign * normals[first + 1]
        for slot in range(len(ids)):
            if ids[slot] == pairs[end]:
                row = rows[slot]
                contact_sectors[row, _NOW] |= _rotate_bits(1, round(math.atan2(y, x) / math.tau * SECTORS))
                bumped[row] |= x * facing[row, COS] + y * facing[row, SIN] > _FRONT_COSINE
                break
    for row in rows:
        new = contact_sectors[row, _NOW]
        for by in range(-_SAME_CONTACT_SECTORS, _SAME_CONTACT_SECTORS + 1):
            new &= ~_rotate_bits(contact_sectors[row, _LAST], by)
        first_bits = new
        for by in range(1, _SAME_CONTACT_SECTORS + 1):
            first_bits &= ~_rotate_bits(new, by)
        while first_bits:
            collisions[row] += 1
            first_bits &= first_bits - 1
        contact_sectors[row, _LAST], contact_sectors[row, _NOW] = contact_sectors[row, _NOW], 0
