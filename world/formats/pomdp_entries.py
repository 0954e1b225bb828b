"""The T, O and R entries of a Cassandra file. Wildcards stay unexpanded until a row is asked for."""

import itertools
import math
from collections import defaultdict
from collections.abc import Iterable, Sequence
from typing import NamedTuple

import numpy as np

from world.beliefs.model import Names, check_chances
from world.core.arrays import Floats, Ints
from world.core.errors import UserError, located
from world.formats.pomdp_text import Statement

_ANY = -1
_WORDS = {("uniform", letter, named) for letter in "TO" for named in (1, 2)} | {
    ("identity", "T", 1),
    ("reset", "T", 2),
}
"""What can stand for numbers, in which table, and after how many names."""


class Entry(NamedTuple):
    order: int
    places: tuple[int, ...]
    """The indices that it names, which may be fewer than the table has axes."""
    content: float | Floats | str
    """A number, an array over the remaining axes, or a word that stands for one."""
    statement: Statement


def index_in(names: Names, word: str) -> int:
    """Of a name, or of a number that counts from 0."""
    if word in names or not word.isdecimal():
        return names.index(word)
    if float(word) >= len(names):
        raise UserError(f"there is no {names.what} {word:.40}; they count from 0 to {len(names) - 1}")
    return int(word)


class Entries:
    """One table, whose first two axes are an action and a state. Later entries overwrite earlier ones."""

    def __init__(self, letter: str, axes: Sequence[Names]) -> None:
        self._letter = letter
        self._axes = axes
        self._entries: dict[tuple[int, int, int], list[Entry]] = defaultdict(list)
        """By action, state and, in R, next state, since a row meets only a few of those."""
        self._next_states: set[int] = set()
        self._count = 0

    def add(self, statement: Statement) -> None:
        if len(statement.fields) == len(self._axes):  # POMDPFiles.jl puts a colon before the number
            *fields, last = statement.fields
            statement = statement._replace(fields=fields, rest=f"{last} {statement.rest}")
        words = [*statement.fields, *statement.rest.split(maxsplit=1)[:1]]
        with located(f"line {statement.line}"):
            if not len(self._axes) - 2 <= len(words) <= len(self._axes) or not statement.rest.strip():
                form = " : ".join(axis.what for axis in self._axes)
                raise UserError(f"the entry should read '{self._letter}: {form}' and then a number")
            places = tuple(
                _ANY if word == "*" else index_in(axis, word)
                for word, axis in zip(words, self._axes, strict=False)
            )
        entry = Entry(self._count, places, self._content(statement, len(places)), statement)
        next_state = places[2] if self._letter == "R" and len(places) > 2 else _ANY
        self._entries[places[0], places[1] if len(places) > 1 else _ANY, next_state].append(entry)
        self._next_states.add(next_state)
        self._count += 1

    def _content(self, statement: Statement, named: int) -> float | Floats | str:
        word = statement.rest.split(maxsplit=1)[-1].strip().lower()
        if (word, self._letter, named) in _WORDS:
            return word
        shape = [len(axis) for axis in self._axes[named:]]
        numbers = statement.numbers(math.prod(shape), skip=1)
        return numbers.reshape(shape) if shape else float(numbers[0])

    def _at(self, action: int, state: int, next_states: Iterable[int] = (_ANY,)) -> list[Entry]:
        keys = itertools.product((action, _ANY), (state, _ANY), next_states)
        return sorted(entry for key in keys for entry in self._entries.get(key, ()))

    def chances(self, action: int, state: int, start: Floats) -> tuple[Ints, Floats]:
        """The columns and chances of a row of T or O, without zeros, and scaled to sum to exactly one."""
        row, entries = np.zeros(len(self._axes[2])), self._at(action, state)
        for _, places, content, _ in entries:
            if len(places) == 3:
                row[slice(None) if places[2] == _ANY else places[2]] = content
            elif isinstance(content, np.ndarray):
                row[:] = content[state] if len(places) == 1 else content
            elif content == "identity":
                row[:] = 0
                row[state] = 1
            else:
                row[:] = start if content == "reset" else 1 / len(row)
        columns = (row != 0).nonzero()[0]
        try:
            total = check_chances(row[columns].tolist())
        except UserError as error:
            cause = f"{self._letter}: {self._axes[0].names[action]} : {self._axes[1].names[state]}"
            if not entries:
                raise UserError(f"no entry gives the probabilities of {cause}") from None
            last = entries[-1]
            word = 1 + state * len(row) if len(last.places) == 1 else None
            raise last.statement.error(f"{cause}: {error}", word) from None
        return columns, row[columns] / total

    def payoffs(self, action: int, state: int, successors: Ints, sightings: Floats) -> Floats:
        """R for each successor, averaged over the action's `sightings`, which has a row for each state."""
        rows = {_ANY: slice(None)} | {successor: row for row, successor in enumerate(successors.tolist())}
        entries = self._at(action, state, self._next_states.intersection(rows))
        by_observation = any(entry.places[3:] != (_ANY,) for entry in entries)
        table = np.zeros((len(successors), sightings.shape[1] if by_observation else 1))
        for _, places, content, _ in entries:
            if len(places) == 2:
                table[:] = np.asarray(content)[successors]
            else:
                table[rows[places[2]], slice(None) if places[3:] in ((), (_ANY,)) else places[3]] = content
        payoffs: Floats = (table * sightings[successors]).sum(axis=1) if by_observation else table[:, 0]
        return payoffs
