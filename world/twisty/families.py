"""Seeded mazes. In each, every room can be reached."""

import math
from collections.abc import Callable, Sequence
from itertools import pairwise

import numpy as np

from world.parameters import Parameter, Settings
from world.streams import stream
from world.twisty.maze import MAX_ROOMS, MAX_TURNS, Maze
from world.twisty.moves import EXITS, MAX_TOKENS

TURNS_A_ROOM = 10
CLUSTER_ROOMS = 6


class _Site:
    """A maze being dug. The start and the treasure room are its first and last rooms."""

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

    def span(self, rooms: Sequence[int]) -> None:
        """Join `rooms` by a random tree with at most four branches at a room."""
        first, *others = self.random.permutation(rooms).tolist()
        buds = [first] * 4
        for room in others:
            self.join(buds.pop(self.random.integers(len(buds))), room)
            buds += [room] * 3

    def pair_off(self, rooms: Sequence[int], exits: int = EXITS) -> None:
        """Join `rooms` at random until each has about this many exits."""
        doors = [room for room in rooms for _ in range(exits - len(self.exits[room]))]
        self.random.shuffle(doors)
        for one, other in zip(doors[::2], doors[1::2], strict=False):
            self.join(one, other)

    def finish(self, turns: int) -> Maze:
        """Every exit that is left over leads back into its own room."""
        for room in self.ordinary:
            self.exits[room] += [room] * (EXITS - len(self.exits[room]))
        return Maze(tuple(map(tuple, self.exits)), turns)


def _random(site: _Site, exits: int = EXITS) -> None:
    site.span(site.ordinary)
    site.join_ends(site.pick(site.ordinary), site.pick(site.ordinary))
    site.pair_off(site.ordinary, exits)


def _loops(site: _Site) -> None:
    _random(site, exits=3)


def _chain(site: _Site) -> None:
    for one, other in pairwise(range(len(site.exits))):
        site.join(one, other)


def _clusters(site: _Site) -> None:
    count = math.ceil(len(site.ordinary) / CLUSTER_ROOMS)
    clusters = [part.tolist() for part in np.array_split(site.ordinary, count)]
    site.join_ends(site.pick(clusters[0]), site.pick(clusters[-1]))
    for one, other in pairwise(clusters):
        site.join(site.pick(one), site.pick(other))
    for cluster in clusters:
        site.span(cluster)
        site.pair_off(cluster)


def _grid(site: _Site) -> None:
    width = math.ceil(math.sqrt(len(site.ordinary)))
    site.join_ends(site.ordinary[0], site.ordinary[-1])
    for index, room in enumerate(site.ordinary):
        beside = [room - 1] if index % width else []
        above = [room - width] if index >= width else []
        for neighbour in 2 * (beside + above):
            site.join(room, neighbour)


FAMILIES: dict[str, Callable[[_Site], None]] = {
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
    f"The turn limit; 0 takes the file's own, or else {TURNS_A_ROOM} for each room",
    "",
    0,
    MAX_TURNS,
    live=False,
)
TOKENS = Parameter("tokens.count", 3, "Tokens that the player starts with", "", 0, MAX_TOKENS, live=False)
PARAMETERS = (FAMILY, ROOMS, TURNS, TOKENS)


def generate(settings: Settings, seed: int) -> Maze:
    site = _Site(settings[ROOMS], stream(seed, "world"))
    FAMILIES[settings[FAMILY]](site)
    return site.finish(settings[TURNS] or TURNS_A_ROOM * settings[ROOMS])
