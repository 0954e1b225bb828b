"""Keys to the colours of a picture, in pixels."""

from collections.abc import Sequence
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from scenes.picture import palette
from scenes.picture.shapes import Box, Colour, Shape, Strokes, Text

LINE_HEIGHT = 20


class Entry(NamedTuple):
    name: str
    colour: Colour
    filled: bool = False
    """Whether it stands for an area rather than a line."""
    symbol: tuple[Strokes, ...] = ()
    """A small figure around (0, 0) that is shown instead."""

    @property
    def width(self) -> float:
        return 38 + sum(4 if letter in " fijlrt" else 7.4 for letter in self.name)


def swatch(entry: Entry, x: float, y: float) -> list[Shape]:
    if entry.symbol:
        return [replace(part, lines=part.lines + np.array([x, y, x, y])) for part in entry.symbol]
    if entry.filled:
        return [Box(x, y, 12, 12, entry.colour, 3)]
    return [Strokes(np.array([[x - 6, y, x + 6, y]]), entry.colour, pixels=3)]


def legend(entries: Sequence[Entry], x: float, y: float) -> list[Shape]:
    """One line, from x to the right."""
    shapes: list[Shape] = []
    for entry in entries:
        shapes += [*swatch(entry, x + 6, y), Text(x + 19, y, entry.name, palette.DIM_INK, 12)]
        x += entry.width
    return shapes


def wrapped(entries: Sequence[Entry], width: float) -> list[list[Entry]]:
    """The entries as lines that fit into `width`."""
    lines: list[list[Entry]] = []
    for entry in entries:
        if not lines or sum(earlier.width for earlier in lines[-1]) + entry.width > width:
            lines.append([])
        lines[-1].append(entry)
    return lines


def stacked(lines: Sequence[Sequence[Entry]], x: float, y: float) -> list[Shape]:
    """Several lines, the last of them at y."""
    return [
        shape for up, line in enumerate(reversed(lines)) for shape in legend(line, x, y + up * LINE_HEIGHT)
    ]
