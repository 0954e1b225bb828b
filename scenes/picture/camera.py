"""Which part of a world a picture shows."""

import math
from collections.abc import Iterable
from dataclasses import dataclass

from world.arrays import Floats

Bounds = tuple[float, float, float, float]
"""A rectangle as left, bottom, right and top."""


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
