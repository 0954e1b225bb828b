"""Maps typed as text, as numbered lines and as arrays of characters."""

from pathlib import Path

import numpy as np

from world.core.arrays import Bools, Bytes
from world.core.errors import UserError
from world.core.files import read_filled_text
from world.formats.sizing import MAX_SIDE, check_size

MAX_TEXT_BYTES = 70_000_000
_MAX_LINES = 140_000  # the largest maze has 65,536 cells, each of which may have a line and a blank one

Lines = list[tuple[int, str]]
"""A file's lines that are not blank, each with its number."""


class UnknownMarkError(UserError):
    """A character that a text format does not have."""


def text_lines(path: Path) -> Lines:
    lines = read_filled_text(path, MAX_TEXT_BYTES).split("\n", _MAX_LINES)
    if len(lines) > _MAX_LINES:
        raise UserError(f"the file has too many lines; the limit is {MAX_SIDE:,} cells a side")
    return [(number, line.rstrip()) for number, line in enumerate(lines, 1) if line.strip()]


def characters(lines: Lines, allowed: str, padding: str = " ") -> Bytes:
    """The lines as character codes, bottom line first, padded to the longest."""
    width = max(len(line) for _, line in lines)
    check_size(width, len(lines))
    for number, line in lines:
        if rest := line.lstrip(allowed):
            place = f"line {number}, column {len(line) - len(rest) + 1}"
            raise UnknownMarkError(f"{place}: {rest[0]!r} is not one of {' '.join(allowed.split()[0])}")
    text = "".join(line.ljust(width, padding) for _, line in reversed(lines))
    return np.frombuffer(text.encode(), np.uint8).reshape(len(lines), width)


def is_one_of(codes: Bytes, letters: str) -> Bools:
    return np.isin(np.arange(256), list(letters.encode()))[codes]
