"""Dividing a picture between a heading, the world, and a footer with the legend and the scale bar."""

import math
from collections.abc import Sequence
from dataclasses import dataclass

from scenes.export.clip import Size
from scenes.picture.camera import Bounds, Camera
from scenes.picture.legend import LINE_HEIGHT, Entry, stacked, wrapped
from scenes.picture.shapes import Shape
from scenes.picture.terrain_view import scale_bar

MARGIN = 14
_SMALLEST_SCALE = 0.85  # keeps text legible
_NARROWEST = 0.6  # of the longer side, when the width follows from the world
_SCALE_BAR_ROOM = 170
_PADDING = 6


@dataclass(frozen=True)
class Sheet:
    """`size` is in the picture's pixels. All else is in units of `scale` of those, so that text grows too."""

    size: tuple[int, int]
    scale: float
    heading: float
    """The height that is kept free at the top. A very small picture has none, and no footer."""
    legend: Sequence[Sequence[Entry]]
    world: Bounds

    @classmethod
    def of(
        cls,
        size: Size,
        natural_side: float,
        heading: float,
        legend: Sequence[Entry],
        world: Bounds,
        step: int,
    ) -> "Sheet":
        """The scale is 1 for a square of `natural_side`. Both sides are rounded up to a `step`."""

        def laid_out(width: float, height: float, scale: float) -> Sheet:
            sides = math.ceil(width / step) * step, math.ceil(height / step) * step
            return cls(sides, scale, heading, _lines(legend, sides[0] / scale), world)

        if isinstance(size, tuple):
            sheet = laid_out(*size, max(math.sqrt(math.prod(size)) / natural_side, _SMALLEST_SCALE))
        else:
            sheet = laid_out(size, size, max(size / natural_side, _SMALLEST_SCALE))
            spare_width, spare_height = (spare * sheet.scale for spare in sheet._spare())
            width = max(size - spare_width, _NARROWEST * size, min(size, 560 * sheet.scale))
            sheet = laid_out(width, size - spare_height, sheet.scale)
        if sheet.heading + sheet.footer > 0.6 * sheet.height or sheet.width < _SCALE_BAR_ROOM + 2 * MARGIN:
            return cls(sheet.size, sheet.scale, 0, (), world)
        return sheet

    @property
    def width(self) -> float:
        return self.size[0] / self.scale

    @property
    def height(self) -> float:
        return self.size[1] / self.scale

    @property
    def footer(self) -> float:
        return LINE_HEIGHT * len(self.legend) + _PADDING if self.legend else 0

    @property
    def view(self) -> Bounds:
        """The part that shows the world."""
        return 0, self.footer, self.width, self.height - self.heading

    @property
    def camera(self) -> Camera:
        left, bottom, right, top = self.view
        room = left + MARGIN, bottom + _PADDING, right - MARGIN, max(top - _PADDING, bottom + 2 * _PADDING)
        return Camera.fitting(self.world, room)

    def footer_shapes(self) -> list[Shape]:
        y = _PADDING + LINE_HEIGHT / 2
        bar = scale_bar(self.camera, self.width - MARGIN, y)
        return [*stacked(self.legend, MARGIN, y), *bar] if self.legend else []

    def _spare(self) -> tuple[float, float]:
        """The width and the height that the world leaves unused."""
        (x0, y0, x1, y1), (left, bottom, right, top), zoom = self.world, self.view, self.camera.zoom
        return (
            max(round(right - left - 2 * MARGIN - (x1 - x0) * zoom), 0),
            max(round(top - bottom - 2 * _PADDING - (y1 - y0) * zoom), 0),
        )


def _lines(legend: Sequence[Entry], width: float) -> list[list[Entry]]:
    """The last line leaves room for the scale bar."""
    room = width - 2 * MARGIN
    lines = wrapped(legend, room + MARGIN)
    if not lines or sum(entry.width for entry in lines[-1]) > room - _SCALE_BAR_ROOM:
        lines.append([])
    return lines
