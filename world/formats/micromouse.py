"""Readers of micromouse mazes: drawn in text, listed cell by cell (`.num`), or a byte a cell (`.maz`)."""

import math
import re

import numpy as np

from world.core.arrays import Bools
from world.core.errors import UserError
from world.formats.options import Scale
from world.formats.text import Lines, fields_of, whole_number
from world.geometry.lattice_maze import LatticeMaze
from world.geometry.terrain import Terrain

MAX_MAZE_SIDE = 256
_PITCH_IN_RADII = 6

_POST = "[O+.*]"
_TOP = re.compile(rf"{_POST}(?:--+| +){_POST}")
_CAPTION = re.compile(r"(?!.*(?:\||--)).*(?:[^\W_OXSGC]|:).*", re.IGNORECASE)  # has words, and no wall


def recognises(lines: Lines) -> bool:
    """Whether the lines are a drawn maze, and not an ASCII map, which can have the same characters.

    They are if they begin as only a maze does, or follow a maze's pattern throughout.
    """
    drawing = _without_captions(lines)
    if not drawing:
        return False
    if drawing[0][1].strip().upper().startswith(("O--", "+---+-")):
        return True
    try:
        rows, pitch = _lattice(drawing)
    except UserError:
        return False
    return len(rows) > 3 and len(rows[0]) > pitch + 1 and "|" in rows[1] and "--" in rows[0]


def _without_captions(lines: Lines) -> Lines:
    """The lines from the first to the last that is not a title or a note."""
    drawn = [index for index, (_, line) in enumerate(lines) if not _CAPTION.match(line[:200])]
    return lines[drawn[0] : drawn[-1] + 1] if drawn else []


def _lattice(lines: Lines) -> tuple[list[str], int]:
    """The rows of a drawing, checked and of one length, and the characters from one post to the next."""
    top = lines[0][1].upper()
    indent = len(top) - len(top.lstrip())
    width = len(top) - indent
    pitch = len(first[0]) - 1 if (first := _TOP.match(top, indent)) else 4
    _check_side(max(width // pitch, len(lines) // 2))
    span = pitch - 1
    posts = re.compile(rf"(?:{_POST}(?:-{{{span}}}| {{{span}}}))*{_POST}")
    cells = re.compile(rf"(?:[| ][ SG]{{{span}}})*[| ]")
    examples = f"posts such as 'o{'-' * span}o{' ' * span}o'", f"cells such as '|{'S':^{span}}|'"
    rows = []
    for position, (number, line) in enumerate(lines):
        row = line[indent:].upper().ljust(width)
        if len(row) != width or line[:indent].strip() or not (posts, cells)[position % 2].fullmatch(row):
            raise UserError(
                f"line {number}: expected {width // pitch} {examples[position % 2]}, {pitch} characters each"
            )
        rows.append(row)
    if len(rows) < 3 or len(rows) % 2 == 0:
        raise UserError(f"line {lines[-1][0]}: the maze should end with a line of posts under its last cells")
    return rows, pitch


def parse(lines: Lines, scale: Scale) -> Terrain:
    """The terrain of a drawn maze. A cell is two lines high, and as wide as its first two posts are apart."""
    rows, pitch = _lattice(_without_captions(lines))
    text = np.array([list(row) for row in reversed(rows)])
    marks = text[1::2, :-1].reshape(len(rows) // 2, -1, pitch)
    starts = np.argwhere((marks == "S").any(axis=2))
    if len(starts) > 1:
        raise UserError(f"the maze marks {len(starts)} starts; it should have at most one S")
    start = (int(starts[0, 0]), int(starts[0, 1])) if len(starts) else (0, 0)
    goals = (marks == "G").any(axis=2)
    return _terrain(text[::2, 1::pitch] == "-", text[1::2, ::pitch] == "|", scale, goals, start)


def lists_cells(lines: Lines) -> bool:
    """Whether the first line has the form that `parse_list` reads."""
    return _cell_in(lines[0][1]) is not None


def parse_list(lines: Lines, scale: Scale) -> Terrain:
    """The terrain of a `.num` file.

    Each line is `x y north east south west`, with 1 for a wall, and (0, 0) at the bottom left.
    """
    cells: dict[tuple[int, int], list[int]] = {}
    for number, line in lines:
        if (numbers := _cell_in(line)) is None:
            raise UserError(
                f"line {number}: expected 'x y north east south west' with walls of 0 or 1, not {line!r:.40}"
            )
        x, y, *walls = numbers
        _check_side(max(x, y) + 1)
        if cells.setdefault((x, y), walls) != walls:
            raise UserError(f"line {number}: the cell ({x}, {y}) was given before, with other walls")
    width, height = (max(axis) + 1 for axis in zip(*cells, strict=True))
    try:
        return _of_sides(np.array([[cells[x, y] for x in range(width)] for y in range(height)], bool), scale)
    except KeyError as missing:
        raise UserError(f"the maze is {width} by {height}, but has no line for the cell {missing}") from None


def _cell_in(line: str) -> list[int] | None:
    """The six numbers of a line of a `.num` file, or None if it is not such a line."""
    fields = fields_of(line[:200])
    numbers = [number for number in map(whole_number, fields) if number is not None and number >= 0]
    return numbers if len(numbers) == len(fields) == 6 and max(numbers[2:]) <= 1 else None


def parse_bytes(content: bytes, scale: Scale) -> Terrain:
    """The terrain of a binary `.maz` file.

    Cells come column by column from the bottom left. A byte's lowest bits are north, east, south and west.
    """
    side = math.isqrt(len(content))
    _check_side(side)
    if not content or side**2 != len(content):
        raise UserError(
            f"a binary maze has a byte a cell, such as 256 for 16 by 16; this has {len(content):,}"
        )
    codes = np.frombuffer(content, np.uint8).reshape(side, side).T
    sides = codes[..., None] & [1, 2, 4, 8] > 0
    unmatched = (sides[:-1, :, 0] != sides[1:, :, 2]).sum() + (sides[:, :-1, 1] != sides[:, 1:, 3]).sum()
    if unmatched > side**2 / 4:
        raise UserError("not a binary maze: its cells disagree about the walls between them")
    return _of_sides(sides, scale)


def _of_sides(sides: Bools, scale: Scale) -> Terrain:
    """The terrain whose cells have the walls `sides[row, column]`: north, east, south and west.

    A wall stands if either of its cells has it.
    """
    north, east, south, west = np.moveaxis(sides, 2, 0)
    below = np.pad(south, ((0, 1), (0, 0))) | np.pad(north, ((1, 0), (0, 0)))
    beside = np.pad(west, ((0, 0), (0, 1))) | np.pad(east, ((0, 0), (1, 0)))
    return _terrain(below, beside, scale, np.zeros_like(north), (0, 0))


def _terrain(below: Bools, beside: Bools, scale: Scale, goals: Bools, start: tuple[int, int]) -> Terrain:
    """The maze's terrain. If no goal is marked, it is the central cell, or the central two or four."""
    if not goals.any():
        goals[tuple(slice((side - 1) // 2, side // 2 + 1) for side in goals.shape)] = True
    return LatticeMaze(below, beside, goals, start).terrain(scale.for_passages(1, _PITCH_IN_RADII))


def _check_side(side: int) -> None:
    if side > MAX_MAZE_SIDE:
        raise UserError(f"the maze is larger than the limit of {MAX_MAZE_SIDE} cells a side")
