"""The reader of ASCII maps, which have one character a cell."""

import math

import numpy as np
from shapely.geometry.base import BaseGeometry

from world.core.arrays import Floats
from world.core.errors import UserError
from world.formats.options import Scale
from world.formats.text import Lines, characters, is_one_of
from world.geometry.grid import Cell, Grid
from world.geometry.terrain import NOWHERE, Terrain

MAX_MARKS = 50_000
"""The limit for each of: starts, and stretches along a row of drop, blurry zone or goal."""
MAX_CRATES = 5_000

_WALLS = "#X*+-|"
_FLOOR, _UNKNOWN, _LEDGE, _BLURRY, _START, _GOAL, _CRATE = ".?!~SGC"


def parse(lines: Lines, scale: Scale) -> Terrain:
    """The terrain of an ASCII map. A space is floor, and so is whatever a short line leaves out."""
    marks = _WALLS + _FLOOR + _UNKNOWN + _LEDGE + _BLURRY + _START + _GOAL + _CRATE
    codes = characters([(number, line.upper()) for number, line in lines], marks + " ")
    codes = codes[:, (codes != ord(" ")).any(axis=0).argmax() :]  # a common indent is no part of the map
    cells = is_one_of(codes, _WALLS).astype(np.uint8)
    cells[codes == ord(_UNKNOWN)] = Cell.UNKNOWN
    grid = Grid(cells, scale.for_passages(1))

    def area(mark: str) -> BaseGeometry:
        marked = codes == ord(mark)
        stretches = np.count_nonzero(marked[:, 0]) + np.count_nonzero(marked[:, 1:] > marked[:, :-1])
        _check_count(stretches, f"stretches of '{mark}' along its rows", MAX_MARKS)
        return grid.area_of(marked) if stretches else NOWHERE

    def centres(mark: str) -> Floats:
        marked = codes == ord(mark)
        _check_count(np.count_nonzero(marked), f"marks '{mark}'", MAX_CRATES if mark == _CRATE else MAX_MARKS)
        return grid.to_metres(np.argwhere(marked)[:, ::-1].astype(np.float64) + 0.5)

    facing_north = np.pad(centres(_START), ((0, 0), (0, 1)), constant_values=math.pi / 2)
    return Terrain(
        grid,
        ledges=area(_LEDGE),
        blurry=area(_BLURRY),
        goal=area(_GOAL),
        starts=facing_north,
        crates=centres(_CRATE),
    )


def _check_count(count: int | np.integer, what: str, limit: int) -> None:
    if count > limit:
        raise UserError(f"the map has {count:,} {what}; the limit is {limit:,}")
