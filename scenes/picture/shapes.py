"""The shapes that pictures are made of, and the camera that places them on a screen.

Positions are in the picture's own units, with y up: metres for a world, pixels for a panel. Shapes are
painted in list order, except that `Text` is always on top. `Cells` must come first in a list.
"""

import math
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from typing import Literal, NamedTuple

import numpy as np
from shapely.geometry.base import BaseGeometry

from world.core.arrays import Bytes, Floats
from world.geometry.grid import Grid

_MIN_TEXT_SIZE = 8

Bounds = tuple[float, float, float, float]
"""A rectangle as left, bottom, right and top."""


class Colour(NamedTuple):
    """An RGBA colour, with channels from 0 to 255."""

    red: int
    green: int
    blue: int
    alpha: int = 255

    @classmethod
    def from_hex(cls, digits: str) -> "Colour":
        """Parse `#rrggbb` or `#rrggbbaa`."""
        return cls(*bytes.fromhex(digits.removeprefix("#")))

    def faded(self, opacity: float) -> "Colour":
        """This colour with its alpha multiplied by `opacity`."""
        return self._replace(alpha=round(self.alpha * opacity))

    def over(self, background: "Colour") -> "Colour":
        """The opaque colour that results from painting this one on `background`."""
        return background.blend(self._replace(alpha=255), self.alpha / 255)

    def blend(self, other: "Colour", fraction: float) -> "Colour":
        """Linear interpolation from this colour, at 0, to `other`, at 1."""
        return Colour(*(round(own + (far - own) * fraction) for own, far in zip(self, other, strict=True)))


@dataclass(frozen=True, eq=False)
class Strokes:
    """Line segments with round ends. `lines` has rows of x0, y0, x1, y1; a zero-length one is a disc."""

    lines: Floats
    colour: Colour
    width: float = 0.0
    pixels: float = 0.0
    """Pixels that are added to `width` on screen, whatever the zoom."""


@dataclass(frozen=True)
class Box:
    """A filled rectangle, centred on (x, y) and rotated about it. `rounding` is the corner radius."""

    x: float
    y: float
    width: float
    height: float
    colour: Colour
    rounding: float = 0.0
    angle: float = 0.0


@dataclass(frozen=True, eq=False)
class FilledArea:
    """A filled shapely polygon or multipolygon, which may have holes."""

    outline: BaseGeometry
    colour: Colour


@dataclass(frozen=True, eq=False)
class Cells:
    """A grid in which each cell is filled with the colour of its value."""

    grid: Grid
    colours: Mapping[int, Colour]
    """The colour of each value in the grid, which is a `Cell` or an overlay's `Mark`."""

    def rgba(self) -> Bytes:
        """An RGBA image with one pixel per cell, bottom row first."""
        palette = np.array([self.colours[kind] for kind in range(len(self.colours))], np.uint8)
        words = palette.view(np.uint32).ravel()  # one look-up a cell is several times faster than four
        return words.take(self.grid.cells).view(np.uint8).reshape(*self.grid.cells.shape, 4)


@dataclass(frozen=True)
class Text:
    """One line of text, centred vertically on y. `size` is in pixels."""

    x: float
    y: float
    text: str
    colour: Colour
    size: float = 13
    align: Literal["left", "center", "right"] = "left"
    bold: bool = False
    height: float = 0.0
    """If not zero, the largest size in the picture's units, so that the text shrinks on zooming out."""

    def size_at(self, zoom: float) -> float:
        """The size in pixels at this zoom, or 0 if the text would be too small to read."""
        size = min(self.size, int(self.height * zoom)) if self.height else self.size
        return size if size >= _MIN_TEXT_SIZE else 0


Shape = Strokes | Box | FilledArea | Cells | Text


def discs(centres: Floats, colour: Colour, diameter: float = 0.0, pixels: float = 0.0) -> Strokes:
    """A disc at each of `centres`. `pixels` is added to the diameter on screen."""
    points = centres.reshape(-1, 2)
    return Strokes(np.concatenate([points, points], axis=1), colour, diameter, pixels)


def polyline(points: Floats, colour: Colour, pixels: float) -> Strokes:
    """A line through `points`, `pixels` wide, with a gap at each point that is NaN.

    An array indexed [point, line, x or y] gives several lines.
    """
    lines = np.concatenate([points[:-1], points[1:]], axis=-1).swapaxes(0, -2).reshape(-1, 4)
    return Strokes(lines[~np.isnan(lines[:, 0] + lines[:, 2])], colour, pixels=pixels)


def rectangle(
    left: float, bottom: float, right: float, top: float, colour: Colour, rounding: float = 0.0
) -> Box:
    """An axis-aligned `Box`, given by its edges."""
    return Box((left + right) / 2, (bottom + top) / 2, right - left, top - bottom, colour, rounding)


def bounding_box(boxes: Iterable[Bounds]) -> Bounds:
    """The smallest rectangle that contains all of `boxes`."""
    lefts, bottoms, rights, tops = zip(*boxes, strict=True)
    return min(lefts), min(bottoms), max(rights), max(tops)


@dataclass(frozen=True)
class Camera:
    """The transform from world coordinates to screen pixels.

    The world point (x, y) appears at the pixel (screen_x, screen_y), counted from the bottom left. The
    default camera is the identity, for shapes that are already in pixels.
    """

    x: float = 0.0
    y: float = 0.0
    zoom: float = 1.0
    """Pixels per metre."""
    screen_x: float = 0.0
    screen_y: float = 0.0

    @classmethod
    def fitting(cls, world: Bounds, screen: Bounds) -> "Camera":
        """The camera that centres `world` in `screen`, as large as it fits."""
        (x0, y0, x1, y1), (left, bottom, right, top) = world, screen
        zoom = min((right - left) / (x1 - x0), (top - bottom) / (y1 - y0))
        return cls((x0 + x1) / 2, (y0 + y1) / 2, zoom, (left + right) / 2, (bottom + top) / 2)

    def to_screen(self, points: Floats) -> Floats:
        return (points - (self.x, self.y)) * self.zoom + (self.screen_x, self.screen_y)

    def to_world(self, x: float, y: float) -> tuple[float, float]:
        return self.x + (x - self.screen_x) / self.zoom, self.y + (y - self.screen_y) / self.zoom

    def round_length(self, pixels: float) -> float:
        """The longest round length (1, 2, 5, 10, 20… metres) that spans at most `pixels` on screen."""
        power = 10.0 ** math.floor(math.log10(pixels / self.zoom))
        return max(step * power for step in (0.5, 1, 2, 5) if step * power * self.zoom <= pixels)
