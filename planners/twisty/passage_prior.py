"""The particle filter's prior over where an untried exit leads, with rates that each particle learns.

An untried exit is either the near end of a known passage or a new passage. A new passage is a loop about as
often as it has been in rooms of the same known degree. Otherwise it is of one of four kinds, with a chance in
proportion to the kind's rate times its exposure. For passages to known rooms, the exposure is the number of
spare doors that they could end at.
"""

import numpy as np

from planners.twisty.particle import SPARE, SPARES, TREASURE, ParticleMaze, degree
from world.core.arrays import Floats, Ints
from world.core.kernels import inlined
from world.twisty.moves import EXITS

PARALLEL, NEAR, FAR, NEW_ROOM, LOOP = range(5)
"""The kinds of passage: to a neighbour, a near room, any other known room, a new room, or the same room."""
ONWARD_KINDS = LOOP
LOOP_BY_DEGREE = LOOP + 1

NEAR_HOPS = 3
MAX_NEAR = 16
LAST_DOORS_BOOST = 15
"""How strongly the last few spare doors are expected to lead on, while the treasure is still to be found."""
POOLING_STRENGTH = 2.0
"""How many passages the whole maze's share of loops counts as, in the estimate for one degree."""

SEEN, EXPECTED = range(2)
"""The rows of a particle's counts: the passages seen, and those expected at a rate of 1."""
PRIOR_RATES = np.array([0.08, 0.02, 0.004, 1.0, 0.375])
PRIOR_STRENGTHS = np.array([2.0, 2.0, 2.0, 2.0, 1.0])
"""For each kind, how many passages the prior rate counts as."""
PRIOR_COUNTS = np.pad([PRIOR_STRENGTHS, PRIOR_STRENGTHS / PRIOR_RATES], ((0, 0), (0, EXITS + 1)))


@inlined
def rate(counts: Floats, kind: int) -> float:
    """The estimated rate of a kind of passage."""
    return float(counts[SEEN, kind] / counts[EXPECTED, kind])


@inlined
def count_spares(maze: ParticleMaze) -> int:
    spares = 0
    for room in range(len(maze)):
        spares += maze[room, SPARES]
    return spares


@inlined
def _new_room_boost(maze: ParticleMaze, spares: int) -> float:
    """The factor on the odds of a new room, given that an unfound treasure lies behind some door."""
    return float(1 + maze[TREASURE, SPARES] * LAST_DOORS_BOOST / max(spares - 1, 1) ** 2)


@inlined
def loop_chance(maze: ParticleMaze, counts: Floats, room: int, spares: int) -> float:
    """The chance that a new passage from the room is a loop."""
    column = LOOP_BY_DEGREE + degree(maze, room)
    share = (counts[SEEN, column] + POOLING_STRENGTH * rate(counts, LOOP)) / (
        counts[EXPECTED, column] + POOLING_STRENGTH
    )
    return float(share / (share + (1 - share) * _new_room_boost(maze, spares)))


@inlined
def compute_exposures(
    maze: ParticleMaze, counts: Floats, room: int, spares: int, kinds: Ints, queue: Ints, exposures: Floats
) -> float:
    """Fill `exposures` for each kind of passage from `room`. Returns the exposure of a single spare door.

    They are scaled so that rate times exposure is a chance. `kinds` gets the kind of passage that would lead
    to each room, and to a new one.
    """
    kinds[: len(maze)] = FAR
    kinds[room], kinds[len(maze)], queue[0] = LOOP, NEW_ROOM, room
    exposures[:] = 0
    done, found = 0, 1
    for hops in range(1, NEAR_HOPS + 1):
        kind, ring_end = PARALLEL if hops == 1 else NEAR, found
        while done < ring_end and found < MAX_NEAR:
            for door in range(EXITS):
                to = maze[queue[done], door]
                if to != SPARE and kinds[to] == FAR:
                    kinds[to], queue[found] = kind, to
                    exposures[kind] += maze[to, SPARES]
                    found += 1
            done += 1
    exposures[FAR] = spares - maze[room, SPARES] - exposures[PARALLEL] - exposures[NEAR]
    exposures[NEW_ROOM] = _new_room_boost(maze, spares)
    total = 0.0
    for kind in range(ONWARD_KINDS):
        total += rate(counts, kind) * exposures[kind]
    for kind in range(ONWARD_KINDS):
        exposures[kind] /= total
    return 1 / total


@inlined
def count_passage(counts: Floats, kind: int, exposures: Floats, share: float) -> None:
    """Add a new passage of this kind to the counts, with the weight `share`."""
    counts[SEEN, kind] += share
    counts[EXPECTED, LOOP] += share
    if kind != LOOP:
        for other in range(ONWARD_KINDS):
            counts[EXPECTED, other] += share * exposures[other]


@inlined
def count_loop_by_degree(maze: ParticleMaze, counts: Floats, room: int, kind: int, share: float) -> None:
    """Add a new passage to the counts for the room's degree. Only a token shows loops surely enough."""
    column = LOOP_BY_DEGREE + degree(maze, room)
    counts[SEEN, column] += share * (kind == LOOP)
    counts[EXPECTED, column] += share
