"""One guess at the maze, as an array with a row for each room.

A row holds the room behind each of ten doors. A door in the place of a tried exit is that exit. The other
doors are in no order: each is SPARE, or the near end of a passage that was crossed only from its far end.
"""

import numpy as np
from numpy.typing import NDArray

from world.kernels import inlined
from world.twisty.moves import EXITS

Sketch = NDArray[np.int16]

TRIED = EXITS
"""The column with a bit for each tried exit."""
SPARES = EXITS + 1
"""The column that counts the spare doors."""
DEPTH = EXITS + 2
"""The column with about how many passages lie between the room and the start."""
COLUMNS = EXITS + 3

SPARE = -1
UNFATHOMED = 1000
START, TREASURE, FIRST_ORDINARY = range(3)
"""The rooms that every sketch has. The treasure room is joined to nothing until it is found."""


@inlined
def is_tried(sketch: Sketch, room: int, number: int) -> bool:
    return bool(sketch[room, TRIED] >> number & 1)


@inlined
def untried_exits(sketch: Sketch, room: int) -> int:
    count = 0
    for number in range(EXITS):
        count += not is_tried(sketch, room, number)
    return count


@inlined
def ways_out(sketch: Sketch, room: int) -> int:
    """How many passages to other rooms are known."""
    count = 0
    for door in range(EXITS):
        count += sketch[room, door] != room and sketch[room, door] != SPARE
    return count


@inlined
def open_room(sketch: Sketch, room: int) -> None:
    """Make a room of which nothing is known. The exits that a special room lacks count as tried loops."""
    exits = EXITS if room >= FIRST_ORDINARY else 1
    for door in range(EXITS):
        sketch[room, door] = SPARE if door < exits else room
    sketch[room, TRIED] = (1 << EXITS) - (1 << exits)
    sketch[room, SPARES] = exits
    sketch[room, DEPTH] = 0 if room == START else UNFATHOMED


@inlined
def _untried_door(sketch: Sketch, room: int, to: int) -> int:
    """An untried door of `room` that leads to `to`, or -1."""
    for door in range(EXITS):
        if sketch[room, door] == to and not is_tried(sketch, room, door):
            return door
    return -1


@inlined
def _use_spare(sketch: Sketch, room: int, to: int) -> int:
    door = _untried_door(sketch, room, SPARE)
    if door >= 0:
        sketch[room, door] = to
        sketch[room, SPARES] -= 1
    return door


@inlined
def connect(sketch: Sketch, room: int, number: int, to: int) -> None:
    """Make an exit lead to `to`, by a known passage if there is one and otherwise by a new one."""
    if not is_tried(sketch, room, number):
        door = _untried_door(sketch, room, to)
        if door < 0:
            door = _use_spare(sketch, room, to)
            if to != room:
                _use_spare(sketch, to, room)
        if door >= 0:
            sketch[room, door] = sketch[room, number]
    sketch[room, number] = to
    sketch[room, TRIED] |= 1 << number
    sketch[to, DEPTH] = min(sketch[to, DEPTH], sketch[room, DEPTH] + 1)
    sketch[room, DEPTH] = min(sketch[room, DEPTH], sketch[to, DEPTH] + 1)
