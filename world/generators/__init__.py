"""Seeded terrains. In each, all the floor is connected by passages about `world.passage` wide."""

from collections.abc import Callable

import numpy as np

from world.core.rng import stream
from world.generators import caves, maze, rooms
from world.geometry.terrain import Terrain
from world.parameters import Parameter, Settings

GENERATORS: dict[str, Callable[[np.random.Generator, float, float, float], Terrain]] = {
    "rooms": rooms.generate,
    "caves": caves.generate,
    "maze": maze.generate,
}

GENERATOR = Parameter(
    "world.generator",
    "empty",
    "What to build when the scene has no map",
    choices=("empty", *GENERATORS),
    live=False,
)
WIDTH = Parameter("world.width", 20.0, "Width of a generated world", "m", 2, 300, live=False)
HEIGHT = Parameter("world.height", 14.0, "Height of a generated world", "m", 2, 300, live=False)
PASSAGE = Parameter("world.passage", 1.5, "Width of generated corridors", "m", 0.8, 6, live=False)
PARAMETERS = (GENERATOR, WIDTH, HEIGHT, PASSAGE)


def generate(settings: Settings, seed: int) -> Terrain:
    """The terrain for a seed. One that is too small for its passages grows to hold them."""
    width, height = settings[WIDTH], settings[HEIGHT]
    if settings[GENERATOR] == "empty":
        return Terrain(size=(width, height))
    return GENERATORS[settings[GENERATOR]](stream(seed, "world"), width, height, settings[PASSAGE])
