"""A particle filter over sketches of the maze: each clue splits them, and the likelier are kept."""

from typing import Any, NamedTuple

from numpy.typing import NDArray

from planners.twisty.guesses import MOST_ROOMS, Bench, Branches, Guesses
from planners.twisty.odds import (
    LOOP,
    NEW_ROOM,
    count_spares,
    learn,
    learn_sort,
    loop_chance,
    rate,
    weigh_offers,
)
from planners.twisty.sketch import COLUMNS, SPARE, SPARES, connect, is_tried, open_room, untried_exits
from world.arrays import Ints
from world.draws import uniform
from world.kernels import inlined, kernel
from world.twisty.moves import EXITS

SLIP = 1e-5
"""What a sketch's weight is multiplied by when a clue contradicts it. It survives if the others do too."""
NEGLIGIBLE = 1e-7
FOLLOWED, SLIPPED = -1, -2
"""The kinds of branch that take a tried exit, or that fit no exit."""
RULED_OUT = -1.0


class Clue(NamedTuple):
    """An exit of the place at one pin leads to the place at another."""

    origin: int
    exit: int
    target: int
    pinned: bool
    """Whether the target's room is known already. If it is not, the clue pins it."""
    marked: bool
    """Whether the origin has held a token."""
    overrules: bool
    """Whether it corrects a sketch that gives the exit another end."""


@kernel
def sift(guesses: Guesses, bench: Bench, clue: Clue, apart: Ints, pins: int, keep: int) -> None:
    """Take in a clue whose target is at none of the pins `apart`, and keep at most `keep` sketches.

    Only the first `pins` pins are in use.
    """
    count = 0
    for row in range(len(guesses.weights)):
        if guesses.weights[row] > 0:
            count = _list_branches(guesses, bench, row, clue, apart, count)
    count = _thin(bench.branches[:count], keep, uniform(bench.draws, 0))
    branches = bench.branches[:count]
    guesses.weights[:] = 0
    for branch in branches:
        guesses.weights[branch.row] = branch.weight
    # A sketch's last branch inherits its row. The others come first, and are given copies.
    free = 0
    for index in range(count):
        row = branches[index].row
        if index + 1 < count and branches[index + 1].row == row:
            while guesses.weights[free] > 0:
                free += 1
            _copy(guesses, row, free, pins)
            row = free
        _extend(guesses, bench, row, clue, branches[index])


@inlined
def _list_branches(guesses: Guesses, bench: Bench, row: int, clue: Clue, apart: Ints, count: int) -> int:
    """List the ways in which one sketch can explain a clue, after the `count` listed so far."""
    sketch, pins, weight = guesses.sketches[row], guesses.pins[row], guesses.weights[row]
    if is_tried(sketch, pins[clue.origin], clue.exit):
        to = sketch[pins[clue.origin], clue.exit]
        fits = not clue.pinned or to == pins[clue.target]
        for pin in apart:
            fits &= pins[pin] != to
        if fits:
            return _list(bench, count, row, to, weight, FOLLOWED, 0.0)
    else:
        listed = _list_ends(guesses, bench, row, clue, apart, count)
        if listed > count:
            return listed
    refuge = pins[clue.target] if clue.pinned else min(guesses.rooms[row], MOST_ROOMS - 1)
    return _list(bench, count, row, refuge, weight * SLIP, SLIPPED, 0.0)


@inlined
def _list_ends(guesses: Guesses, bench: Bench, row: int, clue: Clue, apart: Ints, count: int) -> int:
    """List each room that an untried exit could lead to, a new one included."""
    rooms, pins, tally = guesses.rooms[row], guesses.pins[row], guesses.tallies[row]
    sketch, room = guesses.sketches[row, :rooms], pins[clue.origin]
    offers, kinds, by_known_passage = bench.offers[row], bench.labels, bench.amounts
    spares = count_spares(sketch)
    loop = loop_chance(sketch, tally, room, spares)
    door_offer = weigh_offers(sketch, tally, room, spares, kinds, bench.queue, offers)
    each_door = 1 / untried_exits(sketch, room)
    by_known_passage[: rooms + 1] = 0
    for door in range(EXITS):
        if sketch[room, door] != SPARE and not is_tried(sketch, room, door):
            by_known_passage[sketch[room, door]] += each_door
    for pin in apart:
        by_known_passage[pins[pin]] = RULED_OUT
    first = pins[clue.target] if clue.pinned else 0
    for to in range(first, first + 1 if clue.pinned else min(rooms + 1, MOST_ROOMS)):
        kind = kinds[to]
        offer = offers[kind] if kind == NEW_ROOM else sketch[to, SPARES] * door_offer
        if_new = loop if kind == LOOP else (1 - loop) * rate(tally, kind) * offer
        by_new_passage = sketch[room, SPARES] * each_door * if_new
        chance = by_known_passage[to] + by_new_passage
        if chance > 0 and by_known_passage[to] != RULED_OUT:
            count = _list(bench, count, row, to, guesses.weights[row] * chance, kind, by_new_passage / chance)
    return count


@inlined
def _list(bench: Bench, count: int, row: int, to: int, weight: float, kind: int, novelty: float) -> int:
    branch = bench.branches[count]
    branch.row, branch.to, branch.weight, branch.kind, branch.novelty = row, to, weight, kind, novelty
    return count + 1


@inlined
def _thin(branches: Branches, keep: int, draw: float) -> int:
    """Move at most `keep` of the branches to the front, with weights that add up to about 1.

    Those heavier than a bar all stay. Each lighter one stays with the chance weight / bar and then weighs
    as much as the bar, so that no sketch is kept twice and every expected weight is unchanged.
    """
    total = 0.0
    for branch in branches:
        total += branch.weight
    bar = total / keep
    for _ in range(3):  # Each pass lowers the bar towards the one that leaves exactly `keep`.
        heavy, light = 0, 0.0
        for branch in branches:
            heavy += branch.weight > bar
            light += branch.weight if branch.weight <= bar else 0.0
        bar = max(light / max(keep - heavy, 1), total * NEGLIGIBLE)
    count, due = 0, draw * bar
    for index in range(len(branches)):
        weight = branches[index].weight
        if weight < bar:
            due -= weight
            if due >= 0:
                continue
            due += bar
        if count < keep:
            branches[count] = branches[index]
            branches[count].weight = max(weight, bar) / total
            count += 1
    return count


@inlined
def _copy(guesses: Guesses, row: int, free: int, pins: int) -> None:
    guesses.rooms[free], guesses.slips[free] = guesses.rooms[row], guesses.slips[row]
    _copy_row(guesses.sketches, row, free, guesses.rooms[row] * COLUMNS)
    _copy_row(guesses.pins, row, free, pins)
    _copy_row(guesses.tallies, row, free, guesses.tallies[row].size)


@inlined
def _copy_row(array: NDArray[Any], row: int, free: int, count: int) -> None:
    source, target = array[row].flat, array[free].flat
    for index in range(count):
        target[index] = source[index]


@inlined
def _extend(guesses: Guesses, bench: Bench, row: int, clue: Clue, branch: Any) -> None:
    sketch, room = guesses.sketches[row], guesses.pins[row, clue.origin]
    guesses.weights[row] = branch.weight
    guesses.slips[row] += branch.kind == SLIPPED
    guesses.pins[row, clue.target] = branch.to
    if branch.to == guesses.rooms[row]:
        open_room(sketch, branch.to)
        guesses.rooms[row] += 1
    if branch.novelty > 0:
        learn(guesses.tallies[row], branch.kind, bench.offers[branch.row], branch.novelty)
        if clue.marked:
            learn_sort(sketch, guesses.tallies[row], room, branch.kind, branch.novelty)
    if clue.overrules or not is_tried(sketch, room, clue.exit):
        connect(sketch, room, clue.exit, branch.to)
