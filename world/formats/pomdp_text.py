"""The statements of a Cassandra file, each of which starts with a keyword and a colon."""

import itertools
import re
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from world.core.arrays import Floats
from world.core.errors import UserError

# A word after a colon is a name, even if a colon follows it too.
_KEYWORD = re.compile(r"(?<!\S)(start\s+(?:in|ex)clude|[^\s:]++)\s*+:(?:\s*+[^\s:]++\s*+:)*+", re.IGNORECASE)
_WORD = re.compile(r"[^\s:]+")
# Cassandra's grammar has signs and wildcards as tokens of their own: `- 5` and `*-5` are both allowed.
_DETACHED_SIGN = re.compile(r"([+-])(?<![^\s:*][+-])(\s++)(?=[\d.])")
_JOINED_WILDCARD = re.compile(r"\*(?<![^\s:]\*)(?=[-+.\d]|uniform|identity|reset)")


class Statement(NamedTuple):
    keyword: str
    """In lower case."""
    fields: list[str]
    """The words that stand between two colons."""
    rest: str
    """All after the last colon."""
    line: int
    rest_line: int

    def line_of(self, word: int) -> int:
        """The line of a word of `rest`, counted from 0."""
        found = next(itertools.islice(_WORD.finditer(self.rest), word, None), None)
        return self.rest_line + self.rest.count("\n", 0, found.start()) if found else self.line

    def error(self, cause: object, word: int | None = None) -> UserError:
        return UserError(f"line {self.line if word is None else self.line_of(word)}: {cause}")

    def numbers(self, count: int, skip: int = 0) -> Floats:
        """The words of `rest` after the first `skip`, of which there must be `count`."""
        words = self.rest.split()[skip:]
        numbers = np.fromiter(map(_number, words), np.float64, len(words))
        if not np.isfinite(numbers).all():
            wrong = int(np.argmin(np.isfinite(numbers)))
            raise self.error(f"{words[wrong]!r:.40} is not a number", skip + wrong)
        if len(numbers) != count:
            raise self.error(
                f"{count} number{'s are' if count > 1 else ' is'} needed here, not {len(numbers)}"
            )
        return numbers


def _number(word: str) -> float:
    try:
        return float(word)
    except ValueError:
        return np.nan


def statements(text: str) -> Iterator[Statement]:
    text = _JOINED_WILDCARD.sub("* ", _DETACHED_SIGN.sub(r"\2\1", re.sub(r"#.*", "", text)))
    heads = _KEYWORD.finditer(text)
    head = next(heads, None)
    before = text[: head.start()] if head else text
    if stray := _WORD.search(before):
        line = before.count("\n", 0, stray.start()) + 1
        raise UserError(f"line {line}: a keyword and a colon should come first, not {stray[0]!r:.40}")
    line = before.count("\n") + 1
    while head:
        following = next(heads, None)
        rest = text[head.end() : following.start() if following else None]
        rest_line = line + head[0].count("\n")
        fields = [field.strip() for field in head[0].split(":")[1:-1]]
        yield Statement(" ".join(head[1].lower().split()), fields, rest, line, rest_line)
        head, line = following, rest_line + rest.count("\n")
