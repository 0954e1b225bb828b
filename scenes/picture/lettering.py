"""Measuring and rendering text in DejaVu Sans, which matplotlib brings to every system."""

from functools import lru_cache
from pathlib import Path

import numpy as np
from PIL import Image, ImageDraw, ImageFont

from world.arrays import Bytes

FAMILIES = "'DejaVu Sans', Verdana, Helvetica, Arial, sans-serif"
"""For pictures whose text is set by the program that shows them."""
BASELINE = 0.36
"""How far the baseline lies below the middle of a line, as a share of the text's size."""

_ANCHORS = {"left": "ls", "center": "ms", "right": "rs"}
_MOST_LETTERS = 400


@lru_cache(maxsize=64)
def _font(size: float, bold: bool) -> ImageFont.FreeTypeFont:
    import matplotlib

    file = Path(matplotlib.get_data_path(), "fonts", "ttf", f"DejaVuSans{'-Bold' if bold else ''}.ttf")
    return ImageFont.truetype(file, size)


def printable(text: str) -> str:
    """On one line, and with none of the characters that XML forbids."""
    return text if text.isprintable() else "".join(each if each.isprintable() else " " for each in text)


@lru_cache(maxsize=1024)
def _advance(letter: str, bold: bool) -> float:
    return _font(100, bold).getlength(letter) / 100


def width_of(text: str, size: float, bold: bool = False) -> float:
    return size * sum(_advance(letter, bold) for letter in text)


@lru_cache(maxsize=64)
def fitted(text: str, width: float, size: float, lines: int = 1, bold: bool = False) -> tuple[str, ...]:
    """The text broken between words into at most so many lines. What is too much ends in an ellipsis."""
    text = printable(text[:_MOST_LETTERS])
    ends = np.cumsum([size * _advance(letter, bold) for letter in text])
    room = int(np.searchsorted(ends, width))
    if room == len(text):
        return (text,)
    if lines == 1 or (space := text.rfind(" ", 0, room + 1)) <= 0:
        return (text[: max(room - 2, 0)].rstrip() + "…" * (room > 2),)
    return (text[:space], *fitted(text[space + 1 :], width, size, lines - 1, bold))


@lru_cache(maxsize=256)
def mask_of(text: str, size: float, bold: bool, align: str) -> tuple[Bytes, int, int]:
    """How far the letters cover each pixel, and the offset of its top left corner from the baseline."""
    text, font = printable(text[:_MOST_LETTERS]), _font(size, bold)
    left, top, right, bottom = map(int, font.getbbox(text, anchor=_ANCHORS[align]))
    image = Image.new("L", (right - left, bottom - top))
    ImageDraw.Draw(image).text((-left, -top), text, 255, font, _ANCHORS[align])
    return np.array(image), left, top
