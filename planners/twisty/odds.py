"""Where an untried exit may lead, by the habits that the maze has shown so far.

It is either the near end of a known passage or a new passage. A new passage is a loop about as often as
it has been in rooms with as many known ways out. Otherwise it is of one of four kinds. A kind's chance is in
proportion to its rate, which each sketch learns, times its offer: for passages to known rooms, the number
of spare doors that they could end at.
"""

import numpy as np

from planners.twisty.sketch import SPARE, SPARES, TREASURE, Sketch, ways_out
from world.arrays import Floats, Ints
from world.kernels import inlined
from world.twisty.moves import EXITS

PARALLEL, NEAR, FAR, NEW_ROOM, LOOP = range(5)
"""To a neighbour, a room a few passages away, any other known room, an unknown room, or the same room."""
ONWARD_KINDS = LOOP
LOOP_BY_WAYS_OUT = LOOP + 1

NEAR_HOPS = 3
MOST_NEAR = 16
LAST_DOORS = 15
"""How strongly the last few spare doors are expected to lead on, while the treasure is still to be found."""
LIKENESS = 2.0
"""How many passages' worth of evidence the maze's share of loops is for any one sort of room."""

SEEN, EXPECTED = range(2)
"""The rows of a tally. A rate is the passages seen over those that a rate of 1 would have led to expect."""
FIRST_RATES = np.array([0.08, 0.02, 0.004, 1.0, 0.375])
FIRST_EVIDENCE = np.array([2.0, 2.0, 2.0, 2.0, 1.0])
"""For each kind, how many passages the first rate counts as."""
FIRST_TALLY = np.pad([FIRST_EVIDENCE, FIRST_EVIDENCE / FIRST_RATES], ((0, 0), (0, EXITS + 1)))


@inlined
def rate(tally: Floats, kind: int) -> float:
    return float(tally[SEEN, kind] / tally[EXPECTED, kind])


@inlined
def count_spares(sketch: Sketch) -> int:
    spares = 0
    for room in range(len(sketch)):
        spares += sketch[room, SPARES]
    return spares


@inlined
def _urgency(sketch: Sketch, spares: int) -> float:
    """What the odds of a new room are multiplied by, since the treasure must lie behind some door."""
    return float(1 + sketch[TREASURE, SPARES] * LAST_DOORS / max(spares - 1, 1) ** 2)


@inlined
def loop_chance(sketch: Sketch, tally: Floats, room: int, spares: int) -> float:
    """The chance that a new passage from the room is a loop."""
    sort = LOOP_BY_WAYS_OUT + ways_out(sketch, room)
    share = (tally[SEEN, sort] + LIKENESS * rate(tally, LOOP)) / (tally[EXPECTED, sort] + LIKENESS)
    return float(share / (share + (1 - share) * _urgency(sketch, spares)))


@inlined
def weigh_offers(
    sketch: Sketch, tally: Floats, room: int, spares: int, kinds: Ints, queue: Ints, offers: Floats
) -> float:
    """Fill in the kind of passage that would join `room` to each room and to a new one, and the offers.

    The offers are scaled so that rate times offer is a chance. Returns the offer of a single spare door.
    """
    kinds[: len(sketch)] = FAR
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
    offers[FAR] = spares - sketch[room, SPARES] - offers[PARALLEL] - offers[NEAR]
    offers[NEW_ROOM] = _urgency(sketch, spares)
    total = 0.0
    for kind in range(ONWARD_KINDS):
        total += rate(tally, kind) * offers[kind]
    for kind in range(ONWARD_KINDS):
        offers[kind] /= total
    return 1 / total


@inlined
def learn(tally: Floats, kind: int, offers: Floats, share: float) -> None:
    """Count `share` of a new passage of this kind."""
    tally[SEEN, kind] += share
    tally[EXPECTED, LOOP] += share
    if kind != LOOP:
        for other in range(ONWARD_KINDS):
            tally[EXPECTED, other] += share * offers[other]


@inlined
def learn_sort(sketch: Sketch, tally: Floats, room: int, kind: int, share: float) -> None:
    """Count it for this sort of room too. Only a token shows loops surely enough for so fine a count."""
    sort = LOOP_BY_WAYS_OUT + ways_out(sketch, room)
    tally[SEEN, sort] += share * (kind == LOOP)
    tally[EXPECTED, sort] += share
