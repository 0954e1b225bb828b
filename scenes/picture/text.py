"""Measuring, wrapping and rasterising text in DejaVu Sans, the font that matplotlib ships."""

from functools import lru_cache
from pathlib import Path

import numpy as np
from PIL import Image, ImageDraw, ImageFont

from world.core.arrays import Bytes

FONT_FAMILIES = "'DejaVu Sans', Verdana, Helvetica, Arial, sans-serif"
"""The CSS font list for SVG and HTML, whose text is drawn by the program that shows them."""
BASELINE = 0.36
"""The distance from the middle of a line down to its baseline, as a fraction of the text size."""

_ANCHORS = {"left": "ls", "center": "ms", "right": "rs"}
_MAX_CHARACTERS = 400


@lru_cache(maxsize=64)
def _font(size: float, bold: bool) -> ImageFont.FreeTypeFont:
    import matplotlib

    file = Path(matplotlib.get_data_path(), "fonts", "ttf", f"DejaVuSans{'-Bold' if bold else ''}.ttf")
    return ImageFont.truetype(file, size)


def printable(text: str) -> str:
    """The text with a space for each unprintable character, so that it is one line and valid in XML."""
    return text if text.isprintable() else "".join(each if each.isprintable() else " " for each in text)


@lru_cache(maxsize=1024)
def _advance(letter: str, bold: bool) -> float:
    return _font(100, bold).getlength(letter) / 100


def text_width(text: str, size: float, bold: bool = False) -> float:
    """The width of the text, in the units of `size`. Kerning is ignored."""
    return size * sum(_advance(letter, bold) for letter in text)


@lru_cache(maxsize=64)
def fit_text(text: str, width: float, size: float, lines: int = 1, bold: bool = False) -> tuple[str, ...]:
    """Wrap the text between words into at most `lines` lines. Text that does not fit ends in an ellipsis."""
    text = printable(text[:_MAX_CHARACTERS])
    ends = np.cumsum([size * _advance(letter, bold) for letter in text])
    fitting = int(np.searchsorted(ends, width))
    if fitting == len(text):
        return (text,)
    if lines == 1 or (space := text.rfind(" ", 0, fitting + 1)) <= 0:
        return (text[: max(fitting - 2, 0)].rstrip() + "…" * (fitting > 2),)
    return (text[:space], *fit_text(text[space + 1 :], width, size, lines - 1, bold))


@lru_cache(maxsize=256)
def text_mask(text: str, size: float, bold: bool, align: str) -> tuple[Bytes, int, int]:
    """The text's coverage mask, from 0 to 255, and the offset of its top left corner from the anchor."""
    text, font = printable(text[:_MAX_CHARACTERS]), _font(size, bold)
    left, top, right, bottom = map(int, font.getbbox(text, anchor=_ANCHORS[align]))
    image = Image.new("L", (right - left, bottom - top))
    ImageDraw.Draw(image).text((-left, -top), text, 255, font, _ANCHORS[align])
    return np.array(image), left, top
