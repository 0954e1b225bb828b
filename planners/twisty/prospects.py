"""What each exit of the player's room is worth, on average over the sketches.

An untried exit is worth the points that it may bring. A tried one is worth the best untried exit that it
leads towards, less a discount for each turn on the way. The weights were fitted on generated mazes.
"""

from planners.twisty.guesses import Bench, Guesses
from planners.twisty.odds import LOOP, NEW_ROOM, rate, weigh_offers
from planners.twisty.sketch import SPARES, TREASURE, Sketch, is_tried, untried_exits
from world.arrays import Floats
from world.kernels import inlined, kernel
from world.twisty.moves import EXITS

NEW_ROOM_WORTH = 16.0
"""Its own ten points, and something for its untried exits."""
TREASURE_WORTH = 2.0
"""What the chance of doubling the score adds to each new passage out of a room."""
DISCOUNT = 0.45
DETOUR = 0.25
"""The share of the best prospect that is left after an exit that leads no nearer to it."""
LEAST_WEIGHT = 1e-3

WORTH, UNTRIED = range(2)
"""The rows of the prospects: each exit's worth, and the chance that it is untried."""


@kernel
def appraise(guesses: Guesses, bench: Bench, here: int, turns_left: int, prospects: Floats) -> None:
    """Fill in the prospects of the room at the pin `here`."""
    prospects[:] = 0
    for row in range(len(guesses.weights)):
        weight = guesses.weights[row]
        if weight < LEAST_WEIGHT:
            continue
        sketch, room = guesses.sketches[row, : guesses.rooms[row]], guesses.pins[row, here]
        tally, offers = guesses.tallies[row], bench.offers[row]
        weigh_offers(sketch, tally, room, bench.labels, bench.queue, offers)
        passage_worth = (
            1
            + TREASURE_WORTH * sketch[TREASURE, SPARES] * (1 - rate(tally, LOOP) * offers[LOOP])
            + NEW_ROOM_WORTH * rate(tally, NEW_ROOM) * offers[NEW_ROOM]
        )
        novelties = bench.amounts[:EXITS]
        best = _look_ahead(sketch, bench, room, turns_left, novelties)
        for number in range(EXITS):
            if is_tried(sketch, room, number):
                novelty = max(novelties[number], DETOUR * best)
            else:
                novelty = _novelty(sketch, room)
                prospects[UNTRIED, number] += weight
            prospects[WORTH, number] += weight * passage_worth * novelty


@inlined
def _novelty(sketch: Sketch, room: int) -> float:
    """The chance that an untried exit of the room is a passage that has not been crossed."""
    return float(sketch[room, SPARES] / max(untried_exits(sketch, room), 1))


@inlined
def _look_ahead(sketch: Sketch, bench: Bench, room: int, turns_left: int, novelties: Floats) -> float:
    """Fill in the best discounted novelty that each tried exit is a shortest way to. Returns the best of all.

    The search is breadth first. A room's label has a bit for each first exit, and is negated once final.
    """
    first_exits, queue = bench.labels, bench.queue
    novelties[:] = 0
    first_exits[: len(sketch)] = 0
    first_exits[room], queue[0] = -1, room
    best, discount, done, found = _novelty(sketch, room), 1.0, 0, 1
    for hops in range(1, turns_left):
        discount *= DISCOUNT
        if done == found or (hops > 1 and discount <= best):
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
            novelty = discount * _novelty(sketch, reached)
            best = max(best, novelty)
            for number in range(EXITS):
                if first_exits[reached] >> number & 1:
                    novelties[number] = max(novelties[number], novelty)
            first_exits[reached] *= -1
    return best
