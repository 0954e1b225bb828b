"""The layout of a tile world, generated or taken from a map."""

from dataclasses import dataclass, field
from typing import NamedTuple

import numpy as np

from world.core.arrays import Bools
from world.core.errors import UserError
from world.core.rng import stream
from world.parameters import Parameter, Settings
from world.tiles.moves import START_HEADING

WIDTH = Parameter("tiles.width", 60, "Columns, with the border of walls", low=3, high=2000, live=False)
HEIGHT = Parameter("tiles.height", 52, "Rows, with the border of walls", low=3, high=2000, live=False)
WALLS = Parameter("tiles.walls", 0.3, "The chance that an inner tile is a wall", low=0, high=1, live=False)
ITEMS = Parameter("tiles.items", 0.1, "The chance that a clear tile holds an item", low=0, high=1, live=False)
HOMES = Parameter("tiles.homes", 0.0, "The chance that a clear tile is a home", low=0, high=1, live=False)
PARAMETERS = (WIDTH, HEIGHT, WALLS, ITEMS, HOMES)

Place = tuple[int, int]
"""Row and column from 0, with row 0 at the bottom."""


class WumpusWorld(NamedTuple):
    """The layout in a wumpus world file. The start is at the bottom left."""

    width: int
    height: int
    wumpus: Place
    gold: Place
    pits: frozenset[Place]


@dataclass(frozen=True, eq=False)
class Board:
    """The true layout of a tile world, as arrays by `[row, column]`.

    Row 0 is at the bottom, and everything outside the arrays is wall.
    """

    walls: Bools
    items: Bools
    homes: Bools
    start: tuple[int, int]
    """The row and column of the start. North is toward higher rows."""
    pits: Bools = field(default_factory=lambda: np.empty(0, bool))
    enemies: Bools = field(default_factory=lambda: np.empty(0, bool))
    heading: int = START_HEADING

    def __post_init__(self) -> None:
        for dangers in ("pits", "enemies"):
            if not getattr(self, dangers).size:
                object.__setattr__(self, dangers, np.zeros_like(self.walls))

    def is_clear(self, row: int, column: int) -> bool:
        height, width = self.walls.shape
        return 0 <= row < height and 0 <= column < width and not self.walls[row, column]


def generate_board(settings: Settings, seed: int) -> Board:
    """A random board with a border of walls. Each inner tile is drawn independently."""
    random = stream(seed, "world")
    inner = random.random((settings[HEIGHT] - 2, settings[WIDTH] - 2)) >= settings[WALLS]
    if not inner.any():
        raise UserError(f"every tile is a wall; lower {WALLS.key} or use a larger world")
    return _populate(np.pad(inner, 1), settings, random, start=None)


def board_on(free: Bools, settings: Settings, seed: int, start: Place | Bools | None = None) -> Board:
    """A board whose clear tiles are a map's free cells. The seed places items, homes and a missing start.

    `start` is a tile, or the tiles among which to draw one.
    """
    if not free.any():
        raise UserError("the map has no free cell")
    board = _populate(free, settings, stream(seed, "world"), start)
    if not board.is_clear(*board.start):
        row, column = board.start
        raise UserError(f"the start, in row {row} and column {column}, is inside a wall or off the map")
    return board


def _populate(
    free: Bools, settings: Settings, random: np.random.Generator, start: Place | Bools | None
) -> Board:
    """Add items and homes, and a start in the largest connected region unless a tile is given."""
    items = free & (random.random(free.shape) < settings[ITEMS])
    homes = free & (random.random(free.shape) < settings[HOMES])
    if not isinstance(start, tuple):
        tiles = np.argwhere(_largest_region(free if start is None else start))
        row, column = tiles[random.integers(len(tiles))].tolist()
        start = row, column
    return Board(~free, items, homes, start)


def _largest_region(free: Bools) -> Bools:
    from scipy import ndimage  # slow to import, and listing the parameters does not need it

    regions = np.zeros(free.shape, np.int32)
    ndimage.label(free, output=regions)
    return np.equal(regions, np.bincount(regions[free]).argmax())
