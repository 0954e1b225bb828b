"""Random generators for the families of token maze. In each maze, every room can be reached."""

import math
from collections.abc import Callable, Sequence
from itertools import pairwise

import numpy as np

from world.core.rng import stream
from world.parameters import Parameter, Settings
from world.twisty.maze import MAX_ROOMS, MAX_TURNS, Maze
from world.twisty.moves import EXITS, MAX_TOKENS

TURNS_PER_ROOM = 10
CLUSTER_ROOMS = 6


class _MazeBuilder:
    """A maze under construction. The start and the treasure room are its first and last rooms."""

    def __init__(self, rooms: int, random: np.random.Generator) -> None:
        self.exits: list[list[int]] = [[] for _ in range(rooms)]
        self.ordinary = range(1, rooms - 1)
        self.random = random

    def join(self, one: int, other: int) -> None:
        self.exits[one].append(other)
        if one != other:
            self.exits[other].append(one)

    def join_ends(self, by_start: int, by_treasure: int) -> None:
        self.join(0, by_start)
        self.join(len(self.exits) - 1, by_treasure)

    def pick(self, rooms: Sequence[int]) -> int:
        return rooms[int(self.random.integers(len(rooms)))]

    def join_by_tree(self, rooms: Sequence[int]) -> None:
        """Join `rooms` by a random tree with at most four branches at a room."""
        first, *others = self.random.permutation(rooms).tolist()
        free_ends = [first] * 4
        for room in others:
            self.join(free_ends.pop(self.random.integers(len(free_ends))), room)
            free_ends += [room] * 3

    def join_randomly(self, rooms: Sequence[int], exits: int = EXITS) -> None:
        """Join `rooms` at random until each has about this many exits."""
        doors = [room for room in rooms for _ in range(exits - len(self.exits[room]))]
        self.random.shuffle(doors)
        for one, other in zip(doors[::2], doors[1::2], strict=False):
            self.join(one, other)

    def finish(self, turns: int) -> Maze:
        """The finished maze, in which each exit that was left over leads back into its own room."""
        for room in self.ordinary:
            self.exits[room] += [room] * (EXITS - len(self.exits[room]))
        return Maze(tuple(map(tuple, self.exits)), turns)


def _random(builder: _MazeBuilder, exits: int = EXITS) -> None:
    builder.join_by_tree(builder.ordinary)
    builder.join_ends(builder.pick(builder.ordinary), builder.pick(builder.ordinary))
    builder.join_randomly(builder.ordinary, exits)


def _loops(builder: _MazeBuilder) -> None:
    _random(builder, exits=3)


def _chain(builder: _MazeBuilder) -> None:
    for one, other in pairwise(range(len(builder.exits))):
        builder.join(one, other)


def _clusters(builder: _MazeBuilder) -> None:
    count = math.ceil(len(builder.ordinary) / CLUSTER_ROOMS)
    clusters = [part.tolist() for part in np.array_split(builder.ordinary, count)]
    builder.join_ends(builder.pick(clusters[0]), builder.pick(clusters[-1]))
    for one, other in pairwise(clusters):
        builder.join(builder.pick(one), builder.pick(other))
    for cluster in clusters:
        builder.join_by_tree(cluster)
        builder.join_randomly(cluster)


def _grid(builder: _MazeBuilder) -> None:
    width = math.ceil(math.sqrt(len(builder.ordinary)))
    builder.join_ends(builder.ordinary[0], builder.ordinary[-1])
    for index, room in enumerate(builder.ordinary):
        beside = [room - 1] if index % width else []
        above = [room - width] if index >= width else []
        for neighbour in 2 * (beside + above):
            builder.join(room, neighbour)


FAMILIES: dict[str, Callable[[_MazeBuilder], None]] = {
    "random": _random,
    "loops": _loops,
    "chain": _chain,
    "clusters": _clusters,
    "grid": _grid,
}

FAMILY = Parameter(
    "maze.family", "random", "What to build when the scene has no map", choices=tuple(FAMILIES), live=False
)
ROOMS = Parameter(
    "maze.rooms", 20, "Rooms in a generated maze, with start and treasure", "", 3, MAX_ROOMS, live=False
)
TURNS = Parameter(
    "maze.turns",
    0,
    f"The turn limit; 0 takes the file's own, or else {TURNS_PER_ROOM} for each room",
    "",
    0,
    MAX_TURNS,
    live=False,
)
TOKENS = Parameter("tokens.count", 3, "Tokens that the player starts with", "", 0, MAX_TOKENS, live=False)
PARAMETERS = (FAMILY, ROOMS, TURNS, TOKENS)


def generate(settings: Settings, seed: int) -> Maze:
    """A maze of the family and size in the settings."""
    builder = _MazeBuilder(settings[ROOMS], stream(seed, "world"))
    FAMILIES[settings[FAMILY]](builder)
    return builder.finish(settings[TURNS] or TURNS_PER_ROOM * settings[ROOMS])
