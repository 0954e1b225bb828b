"""Micromouse mazes drawn in text, four characters by two lines a cell."""

import re

import numpy as np

from world.errors import UserError
from world.formats.lines import Lines
from world.formats.sizing import Scale
from world.lattice_maze import LatticeMaze
from world.terrain import Terrain

MAX_MAZE_SIDE = 256
_PITCH_IN_RADII = 6

_POSTS = re.compile(r"(?:[O+](?:---|   ))*[O+]")
_CELLS = re.compile(r"(?:[| ] [ SG] )*[| ]")


def recognises(lines: Lines) -> bool:
    top = lines[0][1].strip().upper()
    return top.startswith(("O---", "+---+-"))


def parse(lines: Lines, scale: Scale) -> Terrain:
    indent = len(lines[0][1]) - len(lines[0][1].lstrip())
    width = len(lines[0][1]) - indent
    if max(width // 4, len(lines) // 2) > MAX_MAZE_SIDE:
        raise UserError(f"the maze is larger than the limit of {MAX_MAZE_SIDE} cells a side")
    rows = [line[indent:].upper().ljust(width) for _, line in lines]
    for position, row in enumerate(rows):
        pattern, expected = (
            (_CELLS, "cells such as '| S |'") if position % 2 else (_POSTS, "posts such as 'o---o   o'")
        )
        if len(row) != width or not pattern.fullmatch(row):
            raise UserError(
                f"line {lines[position][0]}: expected {width // 4} {expected}, four characters each"
            )
    if len(rows) < 3 or len(rows) % 2 == 0:
        raise UserError(f"line {lines[-1][0]}: the maze should end with a line of posts under its last cells")

    text = np.array([list(row) for row in reversed(rows)])
    marks = text[1::2, 2::4]
    starts = np.argwhere(marks == "S")
    if len(starts) > 1:
        raise UserError(f"the maze marks {len(starts)} starts; it should have at most one S")
    start = (int(starts[0, 0]), int(starts[0, 1])) if len(starts) else (0, 0)
    maze = LatticeMaze(text[::2, 2::4] == "-", text[1::2, ::4] == "|", marks == "G", start)
    return maze.terrain(scale.for_passages(1, _PITCH_IN_RADII))
