"""Where an untried exit may lead, by the habits that the maze has shown so far.

It is either the near end of a known passage or a new passage, and a new passage is of one of five kinds.
A kind's chance is in proportion to its rate, which each sketch learns, times its offer, which for the
passages to other known rooms is the number of spare doors that they could end at.
"""

import numpy as np

from planners.twisty.sketch import SPARE, SPARES, TREASURE, Sketch
from world.arrays import Floats, Ints
from world.kernels import inlined
from world.twisty.moves import EXITS

KINDS = 5
LOOP, PARALLEL, NEAR, FAR, NEW_ROOM = range(KINDS)
"""To the same room, a neighbour, a room a few passages away, any other known room, or an unknown room."""

NEAR_HOPS = 3
MOST_NEAR = 16
LAST_DOORS = 40
"""How strongly the last few spare doors are expected to lead on, while the treasure is still to be found."""

SEEN, EXPECTED = range(2)
"""The rows of a tally. A rate is the passages seen over those that a rate of 1 would have led to expect."""
FIRST_RATES = np.array([0.8, 0.08, 0.02, 0.004, 1.0])
FIRST_TALLY = np.array([np.ones(KINDS), 1 / FIRST_RATES])


@inlined
def rate(tally: Floats, kind: int) -> float:
    return float(tally[SEEN, kind] / tally[EXPECTED, kind])


@inlined
def weigh_offers(sketch: Sketch, tally: Floats, room: int, kinds: Ints, queue: Ints, offers: Floats) -> float:
    """Fill in the kind of passage that would join `room` to each room and to a new one, and the offers.

    The offers are scaled so that rate times offer is a chance. Returns the offer of a single spare door.
    """
    spares = 0
    for other in range(len(sketch)):
        kinds[other] = FAR
        spares += sketch[other, SPARES]
    kinds[room], kinds[len(sketch)], queue[0] = LOOP, NEW_ROOM, room
    offers[:] = 0
    done, found = 0, 1
    for hops in range(1, NEAR_HOPS + 1):
        kind, ring_end = PARALLEL if hops == 1 else NEAR, found
        while done < ring_end and found < MOST_NEAR:
            for door in range(EXITS):
                to = sketch[queue[done], door]
                if to != SPARE and kinds[to] == FAR:
                    kinds[to], queue[found] = kind, to
                    offers[kind] += sketch[to, SPARES]
                    found += 1
            done += 1
    offers[LOOP] = 1
    offers[FAR] = spares - sketch[room, SPARES] - offers[PARALLEL] - offers[NEAR]
    offers[NEW_ROOM] = 1 + sketch[TREASURE, SPARES] * LAST_DOORS / max(spares - 1, 1) ** 2
    total = 0.0
    for kind in range(KINDS):
        total += rate(tally, kind) * offers[kind]
    for kind in range(KINDS):
        offers[kind] /= total
    return 1 / total


@inlined
def learn(tally: Floats, kind: int, offers: Floats, share: float) -> None:
    """Count `share` of a new passage of this kind."""
    tally[SEEN, kind] += share
    for other in range(KINDS):
        tally[EXPECTED, other] += share * offers[other]
