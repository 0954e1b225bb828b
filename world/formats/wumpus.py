"""The reader of wumpus worlds, as the simulators of Washington State University and UC Irvine save them."""

from pathlib import Path

from world.core.errors import UserError, located, unknown
from world.formats.text import Lines, fields_of, text_lines, whole_number
from world.tiles.board import Place, WumpusWorld
from world.tiles.rules import MAX_ROOM_SIDE

_Row = tuple[int, list[str]]
"""A line's number and its words."""

FORMATS = (
    "a wumpus world is read in Washington State's format (lines 'size N', 'wumpus X Y', 'gold X Y' and "
    "'pit X Y') or UC Irvine's (lines of numbers: columns and rows, wumpus, gold, pit count, pits)"
)
"""A description of both formats, for messages."""

_KEYWORDS = ("size", "wumpus", "gold", "pit")


class _MisplacedError(UserError):
    """A thing is misplaced in a file whose format is right, so the message need not list `FORMATS`."""


def recognises(lines: Lines) -> bool:
    """Whether the first word is a keyword of Washington's format, or a number as in Irvine's."""
    first = next((word for _, line in lines for word in _words(line)), "")
    return first in _KEYWORDS or (first[:1].isdecimal() and whole_number(first) is not None)


def read_wumpus(path: Path) -> WumpusWorld:
    with located(path):
        return parse(text_lines(path))


def parse(lines: Lines) -> WumpusWorld:
    rows = [(number, words) for number, line in lines if (words := _words(line))]
    if not recognises(lines):
        raise UserError(f"line {lines[0][0]}: {lines[0][1]!r:.40} is in neither format; {FORMATS}")
    try:
        return _parse_washington(rows) if rows[0][1][0] in _KEYWORDS else _parse_irvine(rows)
    except _MisplacedError:
        raise
    except UserError as error:
        raise UserError(f"{error}; {FORMATS}") from None


def _parse_washington(rows: list[_Row]) -> WumpusWorld:
    """Lines of a keyword and numbers, in any order. Coordinates start at 1."""
    found: dict[str, list[_Row]] = {keyword: [] for keyword in _KEYWORDS}
    for number, (keyword, *words) in rows:
        with located(f"line {number}"):
            if keyword not in found:
                raise unknown("keyword", keyword[:40], _KEYWORDS)
            if found[keyword] and keyword != "pit":
                raise UserError(f"'{keyword}' is given twice")
        found[keyword].append((number, words))
    for keyword in ("size", "wumpus", "gold"):
        if not found[keyword]:
            raise UserError(f"there is no line '{keyword}'")
    (side,) = _sides(*found["size"][0], 1)
    return _world(side, side, 1, found["wumpus"][0], found["gold"][0], found["pit"])


def _parse_irvine(rows: list[_Row]) -> WumpusWorld:
    """Columns and rows, the wumpus, the gold, the number of pits, and the pits. Coordinates start at 0."""
    width, height = _sides(*rows[0], 2)
    if len(rows) < 4:
        missing = ("the wumpus", "the gold", "the number of pits")[len(rows) - 1]
        raise UserError(f"line {rows[-1][0]}: the file ends before {missing}")
    (count,) = _numbers(*rows[3], 1, "the number of pits")
    if count != len(rows) - 4:
        raise UserError(f"line {rows[3][0]}: it announces {count} pits, but {len(rows) - 4} follow")
    pits = [row for row in rows[4:] if not _fits_only_transposed(row, width, height)]
    return _world(width, height, 0, rows[1], rows[2], pits)


def _fits_only_transposed(pit: _Row, width: int, height: int) -> bool:
    """Whether a pit lies in the world only with x and y swapped.

    Irvine's generator writes a pit's row first, and its simulator skips the pits that therefore fall outside.
    """
    x, y = _numbers(*pit, 2, "a pit")
    return 0 <= x < height and 0 <= y < width and not (x < width and y < height)


def _world(
    width: int,
    height: int,
    first: int,
    wumpus: _Row,
    gold: _Row,
    pits: list[_Row],
) -> WumpusWorld:
    """The world with things at these places, whose coordinates count from `first`."""

    def place(what: str, number: int, words: list[str]) -> Place:
        x, y = _numbers(number, words, 2, what)
        if not (0 <= x - first < width and 0 <= y - first < height):
            corners = f"({first},{first}) to ({width - 1 + first},{height - 1 + first})"
            raise _MisplacedError(f"line {number}: {what} at ({x},{y}) is outside the world, {corners}")
        if x == y == first and what != "the gold":
            raise _MisplacedError(f"line {number}: {what} is on the start")
        return y - first, x - first

    return WumpusWorld(
        width,
        height,
        place("the wumpus", *wumpus),
        place("the gold", *gold),
        frozenset(place("a pit", *pit) for pit in pits),
    )


def _sides(number: int, words: list[str], count: int) -> list[int]:
    sides = _numbers(number, words, count, "the size")
    if not all(1 <= side <= MAX_ROOM_SIDE for side in sides):
        raise UserError(f"line {number}: a side should be 1 to {MAX_ROOM_SIDE} tiles")
    return sides


def _numbers(number: int, words: list[str], count: int, what: str) -> list[int]:
    numbers = [found for found in map(whole_number, words) if found is not None]
    if not len(numbers) == len(words) == count:
        wanted = "one whole number" if count == 1 else "two whole numbers"
        raise UserError(f"line {number}: {what} should be {wanted}, not {' '.join(words)!r:.40}")
    return numbers


def _words(line: str) -> list[str]:
    return fields_of(line.lower())
