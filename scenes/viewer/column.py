"""Laying out a side panel from the top down."""

from scenes.picture import palette
from scenes.picture.camera import Bounds
from scenes.picture.shapes import Shape, Text, panel

PADDING = 16
_CHARACTER_WIDTH = 0.56  # of the text size, for the widest common font


def text_width(text: str, size: float = 13) -> float:
    return len(text) * size * _CHARACTER_WIDTH


def brief(value: float | None) -> str:
    if value is None:
        return "–"
    if abs(value) >= 100 or value % 1 == 0:
        return f"{value + 0.0:.0f}"
    return f"{value:.{1 if abs(value) >= 10 else 2}f}"


def shorten(text: str, pixels: float, size: float = 13) -> str:
    room = max(int(pixels / (size * _CHARACTER_WIDTH)), 2)
    return text if len(text) <= room else text[: room - 1] + "…"


class Column:
    """Collects a panel's shapes. Rows that are scrolled out of its bounds are left out."""

    def __init__(self, bounds: Bounds, scroll: float) -> None:
        left, self._bottom, right, self._top = bounds
        self.left, self.right = left + PADDING, right - PADDING
        self.shapes: list[Shape] = [panel(*bounds, palette.PANEL)]
        self._scroll = scroll
        self._used = 0.0

    def row(self, height: float) -> float | None:
        """Take the next row, and give the y of its middle if it can be seen."""
        top = self._top + self._scroll - self._used
        self._used += height
        return top - height / 2 if self._bottom <= top - height and top <= self._top else None

    def heading(self, title: str) -> None:
        if y := self.row(32):
            self.shapes.append(
                Text(
                    self.left,
                    y - 4,
                    shorten(title.upper(), self.right - self.left, 12),
                    palette.DIM_INK,
                    11,
                    bold=True,
                )
            )

    @property
    def overflow(self) -> float:
        """How far the panel can be scrolled."""
        return max(self._used + 4 - (self._top - self._bottom), 0)

    def finish(self) -> list[Shape]:
        """The shapes, with a scroll bar if they do not all fit."""
        if not self.overflow:
            return self.shapes
        height = self._top - self._bottom
        share = height / (height + self.overflow)
        top = self._top - self._scroll * share
        return [
            *self.shapes,
            panel(self.right + 9, top - height * share, self.right + 13, top, palette.SOLID, 2),
        ]
