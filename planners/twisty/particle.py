"""One particle of the filter: a hypothesis about the maze, as an array with a row for each room.

A row holds the room behind each of ten doors. A door at the index of a tried exit is that exit. The other
doors are in no order: each is SPARE (it has no known passage), or the near end of a passage that was crossed
only from its far end.
"""

import numpy as np
from numpy.typing import NDArray

from world.core.kernels import inlined
from world.twisty.moves import EXITS

ParticleMaze = NDArray[np.int16]

TRIED = EXITS
"""The column with a bit for each tried exit."""
SPARES = EXITS + 1
"""The column that counts the spare doors."""
DEPTH = EXITS + 2
"""The column with about how many passages lie between the room and the start."""
COLUMNS = EXITS + 3

SPARE = -1
UNKNOWN_DEPTH = 1000
START, TREASURE, FIRST_ORDINARY = range(3)
"""The room numbers that every particle shares. The treasure room is joined to nothing until it is found."""


@inlined
def is_tried(maze: ParticleMaze, room: int, number: int) -> bool:
    return bool(maze[room, TRIED] >> number & 1)


@inlined
def untried_exits(maze: ParticleMaze, room: int) -> int:
    count = 0
    for number in range(EXITS):
        count += not is_tried(maze, room, number)
    return count


@inlined
def degree(maze: ParticleMaze, room: int) -> int:
    """The number of a room's known passages to other rooms."""
    count = 0
    for door in range(EXITS):
        count += maze[room, door] != room and maze[room, door] != SPARE
    return count


@inlined
def init_room(maze: ParticleMaze, room: int) -> None:
    """Reset a row to a room of which nothing is known. Exits that a special room lacks are tried loops."""
    exits = EXITS if room >= FIRST_ORDINARY else 1
    for door in range(EXITS):
        maze[room, door] = SPARE if door < exits else room
    maze[room, TRIED] = (1 << EXITS) - (1 << exits)
    maze[room, SPARES] = exits
    maze[room, DEPTH] = 0 if room == START else UNKNOWN_DEPTH


@inlined
def _untried_door(maze: ParticleMaze, room: int, to: int) -> int:
    """An untried door of `room` that leads to `to`, or -1."""
    for door in range(EXITS):
        if maze[room, door] == to and not is_tried(maze, room, door):
            return door
    return -1


@inlined
def _use_spare(maze: ParticleMaze, room: int, to: int) -> int:
    door = _untried_door(maze, room, SPARE)
    if door >= 0:
        maze[room, door] = to
        maze[room, SPARES] -= 1
    return door


@inlined
def connect(maze: ParticleMaze, room: int, number: int, to: int) -> None:
    """Make an exit lead to `to`, by a known passage if there is one and otherwise by a new one."""
    if not is_tried(maze, room, number):
        door = _untried_door(maze, room, to)
        if door < 0:
            door = _use_spare(maze, room, to)
            if to != room:
                _use_spare(maze, to, room)
        if door >= 0:
            maze[room, door] = maze[room, number]
    maze[room, number] = to
    maze[room, TRIED] |= 1 << number
    maze[to, DEPTH] = min(maze[to, DEPTH], maze[room, DEPTH] + 1)
    maze[room, DEPTH] = min(maze[room, DEPTH], maze[to, DEPTH] + 1)
