"""Readers of the Moving AI pathfinding benchmarks: `.map` grids and their `.scen` scenario files."""

import math
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass
from io import StringIO
from pathlib import Path

import numpy as np

from world.core.arrays import Floats, Ints
from world.core.errors import UserError, located
from world.core.files import read_nonempty_text
from world.formats.options import Scale, check_size
from world.formats.text import Lines, characters, fields_of, is_one_of, whole_number
from world.geometry.grid import Grid
from world.geometry.terrain import Terrain

_LAND = ".GS"
_BLOCKED = "@OTW"  # water cannot be entered from land

MAX_SCENARIO_ROWS = 200_000
MAX_SCENARIO_BYTES = 30_000_000
_WHOLE_FIELDS = ("map width", "map height", "start x", "start y", "goal x", "goal y")


def recognises(lines: Lines) -> bool:
    """Whether the lines begin as a Moving AI map does."""
    return lines[0][1].split()[0].lower() in ("type", "height", "width")


def parse(lines: Lines, scale: Scale) -> Terrain:
    """The terrain of a `.map` file."""
    header: dict[str, int] = {}
    for position, (number, line) in enumerate(lines):
        key, *values = line.lower().split()
        if key == "map":
            rows = [(number, row.strip().upper()) for number, row in lines[position + 1 :]]
            break
        if key in ("height", "width") and len(values) == 1 and values[0].isdecimal() and len(values[0]) < 12:
            header[key] = int(values[0])
        elif key != "type":
            raise UserError(f"line {number}: expected 'height N', 'width N' or 'map', not {line!r:.40}")
    else:
        raise UserError("the header has no line 'map'")
    if not (header.get("width") and header.get("height")):
        raise UserError("the header should give a height and a width above 0")
    width, height = header["width"], header["height"]
    check_size(width, height)
    if len(rows) != height:
        raise UserError(f"the header says height {height}, but {len(rows)} rows follow")
    for number, row in rows:
        if len(row) != width:
            raise UserError(f"line {number}: the header says width {width}, but the row has {len(row)} cells")
    free = is_one_of(characters(rows, _LAND + _BLOCKED), _LAND)
    return Terrain(Grid.from_free(free, scale.for_passages(1)))


@dataclass(frozen=True, eq=False)
class Scenarios:
    """Pairs of start and goal cells on a map, each with the length of its shortest route.

    A cell is (row, column). Row 0 is the bottom, as in a `Grid`, whereas in the file y = 0 is the top.
    """

    starts: Ints
    goals: Ints
    lengths: Floats
    """In cells, as the file gives them."""


def read_scenarios(path: Path, width: int, height: int) -> Scenarios:
    """Read a `.scen` file for a map of this size. The map's name in it, often stale, is ignored."""
    with located(path):
        rows: list[tuple[float, ...]] = []
        lines = _scenario_lines(path)
        for position, (number, fields) in enumerate(lines):
            with located(f"line {number}"):
                if position == 0 and fields[0].lower() == "version":
                    _check_version(" ".join(fields[1:]))
                elif len(rows) == MAX_SCENARIO_ROWS:
                    raise UserError(f"the file has more than the limit of {MAX_SCENARIO_ROWS:,} rows")
                else:
                    rows.append(_parse_row(fields, width, height))
    table = np.array(rows, float).reshape(-1, 5)
    return Scenarios(table[:, 0:2].astype(np.int64), table[:, 2:4].astype(np.int64), table[:, 4])


def _scenario_lines(path: Path) -> Iterator[tuple[int, list[str]]]:
    lines = enumerate(StringIO(read_nonempty_text(path, MAX_SCENARIO_BYTES)), 1)
    return ((number, fields) for number, line in lines if (fields := _scenario_fields(line)))


def _scenario_fields(line: str) -> list[str]:
    """A row's fields. It is split at commas only if need be, since a comma may be a decimal one."""
    fields = line.replace(";", " ").replace('"', " ").split()
    return fields if len(fields) >= 9 and not fields[-2].endswith(",") else fields_of(line)


def _check_version(version: str) -> None:
    if version not in ("1", "1.0"):
        raise UserError(f"the version should be 1 or 1.0, not {version!r:.40}")


def _parse_row(fields: list[str], width: int, height: int) -> tuple[float, ...]:
    if len(fields) < 9:
        wanted = f"bucket, map, {', '.join(_WHOLE_FIELDS)}, length"
        raise UserError(f"a scenario row has 9 fields ({wanted}), but this has {len(fields)}")
    # Counted from the end, since the map's name may hold spaces.
    own_width, own_height, x0, y0, x1, y1 = map(_whole_number, _WHOLE_FIELDS, fields[-7:-1])
    if (own_width, own_height) != (width, height):
        raise UserError(
            f"the row is for a map of {own_width} × {own_height} cells, but this map is {width} × {height}"
        )
    for name, x, y in (("start", x0, y0), ("goal", x1, y1)):
        if not (0 <= x < width and 0 <= y < height):
            raise UserError(
                f"the {name} ({x}, {y}) is off the map, which runs from (0, 0) to ({width - 1}, {height - 1})"
            )
    return height - 1 - y0, x0, height - 1 - y1, x1, _length(fields[-1])


def _whole_number(name: str, text: str) -> int:
    if (number := whole_number(text)) is None:
        raise UserError(f"the {name} should be a whole number, not {text!r:.40}")
    return number


def _length(text: str) -> float:
    with suppress(ValueError):
        if not math.isnan(length := float(text)):
            return length
    raise UserError(f"the length should be a number such as 3.41, not {text!r:.40}")
