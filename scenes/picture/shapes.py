"""The shapes that pictures are made of.

Positions are in the picture's own units, with y up: metres for a world, pixels for a panel.
Shapes are painted in order, but within one list cells must come first and text is on top.
"""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Literal, NamedTuple

import numpy as np
from shapely.geometry.base import BaseGeometry

from world.arrays import Bytes, Floats
from world.grid import Grid

_SMALLEST_TEXT = 8


class Colour(NamedTuple):
    red: int
    green: int
    blue: int
    alpha: int = 255

    @classmethod
    def of(cls, digits: str) -> "Colour":
        return cls(*bytes.fromhex(digits.removeprefix("#")))

    def faded(self, opacity: float) -> "Colour":
        return self._replace(alpha=round(self.alpha * opacity))

    def over(self, ground: "Colour") -> "Colour":
        """How it looks when painted on an opaque colour."""
        return ground.toward(self._replace(alpha=255), self.alpha / 255)

    def toward(self, other: "Colour", share: float) -> "Colour":
        return Colour(*(round(own + (far - own) * share) for own, far in zip(self, other, strict=True)))


@dataclass(frozen=True, eq=False)
class Strokes:
    """Round-ended lines, as rows of x0, y0, x1, y1. One of no length is a disc."""

    lines: Floats
    colour: Colour
    width: float = 0.0
    pixels: float = 0.0
    """Width that is added on screen, whatever the zoom."""


@dataclass(frozen=True)
class Box:
    """A rectangle, turned about its centre."""

    x: float
    y: float
    width: float
    height: float
    colour: Colour
    rounding: float = 0.0
    angle: float = 0.0


@dataclass(frozen=True, eq=False)
class Area:
    outline: BaseGeometry
    colour: Colour


@dataclass(frozen=True, eq=False)
class Cells:
    grid: Grid
    colours: Mapping[int, Colour]
    """By the value in the grid: a Cell, or an overlay's Mark."""

    def pixels(self) -> Bytes:
        """RGBA, bottom row first."""
        palette = np.array([self.colours[kind] for kind in range(len(self.colours))], np.uint8)
        words = palette.view(np.uint32).ravel()  # one look-up a cell is several times faster than four
        return words.take(self.grid.cells).view(np.uint8).reshape(*self.grid.cells.shape, 4)


@dataclass(frozen=True)
class Text:
    """One line, centred vertically on y. Its size is in pixels."""

    x: float
    y: float
    text: str
    colour: Colour
    size: float = 13
    align: Literal["left", "center", "right"] = "left"
    bold: bool = False
    height: float = 0.0
    """If not zero, the text shrinks to this many of the picture's units when `size` would be more."""

    def size_at(self, zoom: float) -> float:
        """In pixels, or 0 if it would be too small to read."""
        size = min(self.size, int(self.height * zoom)) if self.height else self.size
        return size if size >= _SMALLEST_TEXT else 0


Shape = Strokes | Box | Area | Cells | Text


def discs(centres: Floats, colour: Colour, diameter: float = 0.0, pixels: float = 0.0) -> Strokes:
    points = centres.reshape(-1, 2)
    return Strokes(np.concatenate([points, points], axis=1), colour, diameter, pixels)


def polyline(points: Floats, colour: Colour, pixels: float) -> Strokes:
    """The line through points[0], points[1] and so on. With a middle axis, several such lines.

    A point that is NaN leaves a gap.
    """
    lines = np.concatenate([points[:-1], points[1:]], axis=-1).swapaxes(0, -2).reshape(-1, 4)
    return Strokes(lines[~np.isnan(lines[:, 0] + lines[:, 2])], colour, pixels=pixels)


def panel(left: float, bottom: float, right: float, top: float, colour: Colour, rounding: float = 0.0) -> Box:
    return Box((left + right) / 2, (bottom + top) / 2, right - left, top - bottom, colour, rounding)
