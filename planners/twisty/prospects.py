"""What each exit of the player's room is worth, on average over the sketches.

An untried exit is worth the points that it may bring. A tried one is worth the best untried exit that it
leads towards, less a discount for each turn on the way. The weights were fitted on generated mazes.
"""

from typing import NamedTuple

from planners.twisty.guesses import Bench, Guesses
from planners.twisty.odds import NEW_ROOM, count_spares, loop_chance, rate, weigh_offers
from planners.twisty.sketch import DEPTH, SPARES, TREASURE, Sketch, is_tried, untried_exits
from world.arrays import Floats
from world.kernels import inlined, kernel
from world.twisty.moves import EXITS

NEW_ROOM_WORTH = 16.0
"""Its own ten points, and something for its untried exits."""
TREASURE_WORTH = 4.0
"""What the chance of doubling the score adds to each new passage out of a room."""
DISCOUNT = 0.38
DETOUR = 0.25
"""The share of the best prospect that is left after an exit that leads no nearer to it."""
LEAST_WEIGHT = 1e-3

WORTH, UNTRIED = range(2)
"""The rows of the prospects: each exit's worth, and the chance that it is untried."""


class _Outlook(NamedTuple):
    """What one sketch expects of any untried exit."""

    sketch: Sketch
    tally: Floats
    spares: int
    onward_worth: float
    """Of a new passage that is no loop, beyond its own point."""


@kernel
def appraise(
    guesses: Guesses, bench: Bench, here: int, turns_left: int, outward: float, prospects: Floats
) -> None:
    """Fill in the prospects of the room at the pin `here`.

    A room's worth is multiplied by `outward` for each passage that it lies further from the start.
    """
    prospects[:] = 0
    for row in range(len(guesses.weights)):
        weight = guesses.weights[row]
        if weight < LEAST_WEIGHT:
            continue
        sketch, room = guesses.sketches[row, : guesses.rooms[row]], guesses.pins[row, here]
        tally, offers, spares = guesses.tallies[row], bench.offers[row], count_spares(sketch)
        weigh_offers(sketch, tally, room, spares, bench.labels, bench.queue, offers)
        new_room = rate(tally, NEW_ROOM) * offers[NEW_ROOM]
        outlook = _Outlook(
            sketch, tally, spares, NEW_ROOM_WORTH * new_room + TREASURE_WORTH * sketch[TREASURE, SPARES]
        )
        worths, at_hand = bench.amounts[:EXITS], _trial_worth(outlook, room)
        best = _look_ahead(outlook, bench, room, turns_left, outward, worths)
        for number in range(EXITS):
            if is_tried(sketch, room, number):
                prospects[WORTH, number] += weight * max(worths[number], DETOUR * best)
            else:
                prospects[WORTH, number] += weight * at_hand
                prospects[UNTRIED, number] += weight


@inlined
def _trial_worth(outlook: _Outlook, room: int) -> float:
    """What an untried exit of the room is worth, or 0 if it has none."""
    sketch, tally, spares, onward_worth = outlook
    novelty = sketch[room, SPARES] / max(untried_exits(sketch, room), 1)
    return float(novelty * (1 + (1 - loop_chance(sketch, tally, room, spares)) * onward_worth))


@inlined
def _look_ahead(
    outlook: _Outlook, bench: Bench, room: int, turns_left: int, outward: float, worths: Floats
) -> float:
    """Fill in the best discounted worth that each tried exit is a shortest way to. Returns the best of all.

    The search is breadth first. A room's label has a bit for each first exit, and is negated once final.
    """
    sketch, first_exits, queue = outlook.sketch, bench.labels, bench.queue
    worths[:] = 0
    first_exits[: len(sketch)] = 0
    first_exits[room], queue[0] = -1, room
    best, done, found = _trial_worth(outlook, room), 0, 1
    for hops in range(1, turns_left):
        if done == found or (hops > 1 and (DISCOUNT * outward) ** hops * (1 + outlook.onward_worth) <= best):
            break
        ring, done = queue[done:found], found
        for origin in ring:
            for number in range(EXITS):
                to = sketch[origin, number]
                if is_tried(sketch, origin, number) and first_exits[to] >= 0:
                    if first_exits[to] == 0:
                        queue[found] = to
                        found += 1
                    first_exits[to] |= 1 << number if origin == room else -first_exits[origin]
        for reached in queue[done:found]:
            deeper = min(sketch[reached, DEPTH] - sketch[room, DEPTH], hops)
            worth = DISCOUNT**hops * outward**deeper * _trial_worth(outlook, reached)
            best = max(best, worth)
            for number in range(EXITS):
                if first_exits[reached] >> number & 1:
                    worths[number] = max(worths[number], worth)
            first_exits[reached] *= -1
    return best
