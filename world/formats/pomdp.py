"""The reader of Anthony Cassandra's `.POMDP` files.

The text is split into statements, each of which starts with a keyword and a colon. Those for T, O and R are
collected in tables, whose wildcards are expanded only when a row is asked for. In the resulting `Model`, the
visible state is the last observation.
"""

import itertools
import math
import re
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path
from typing import NamedTuple

import numpy as np

from world.beliefs.model import Model, Names, SparseRows, check_chances, check_discount, check_size
from world.core.arrays import Floats, Ints
from world.core.errors import UserError, located, unknown
from world.core.files import read_nonempty_text, to_nfc

MAX_BYTES = 50_000_000
MAX_NAMES = 20_000
MAX_OBSERVATION_TABLE = 25_000_000
START = "(start)"
"""The visible state before any observation."""

# A word after a colon is a name, even if a colon follows it too.
_KEYWORD = re.compile(r"(?<!\S)(start\s+(?:in|ex)clude|[^\s:]++)\s*+:(?:\s*+[^\s:]++\s*+:)*+", re.IGNORECASE)
_WORD = re.compile(r"[^\s:]+")
# Cassandra's grammar has signs and wildcards as tokens of their own: `- 5` and `*-5` are both allowed.
_DETACHED_SIGN = re.compile(r"([+-])(?<![^\s:*][+-])(\s++)(?=[\d.])")
_JOINED_WILDCARD = re.compile(r"\*(?<![^\s:]\*)(?=[-+.\d]|uniform|identity|reset)")

_ANY = -1
_SHORTHANDS = {("uniform", letter, named) for letter in "TO" for named in (1, 2)} | {
    ("identity", "T", 1),
    ("reset", "T", 2),
}
"""The words that can stand for numbers, each with its table and the number of names before it."""
_STARTS = ("start", "start include", "start exclude")
_AXES = ("states", "actions", "observations")
_HEADERS = ("discount", "values", *_AXES, *_STARTS)
_TABLES = ("t", "o", "r")


class _Statement(NamedTuple):
    """A keyword and all that follows it, up to the next keyword."""

    keyword: str
    """In lower case."""
    fields: list[str]
    """The words that stand between two colons."""
    rest: str
    """All the text after the last colon."""
    line: int
    """The line of the keyword."""
    rest_line: int
    """The line on which `rest` begins."""

    def line_of(self, word: int) -> int:
        """The line of a word of `rest`, counted from 0."""
        found = next(itertools.islice(_WORD.finditer(self.rest), word, None), None)
        return self.rest_line + self.rest.count("\n", 0, found.start()) if found else self.line

    def error(self, cause: object, word: int | None = None) -> UserError:
        """An error at the keyword's line, or at that of a word of `rest`."""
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
    """The word as a number, or NaN."""
    try:
        return float(word)
    except ValueError:
        return np.nan


def _statements(text: str) -> Iterator[_Statement]:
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
        yield _Statement(" ".join(head[1].lower().split()), fields, rest, line, rest_line)
        head, line = following, rest_line + rest.count("\n")


class _Entry(NamedTuple):
    """One T, O or R statement, parsed. Entries sort by their order in the file."""

    order: int
    indices: tuple[int, ...]
    """The indices that it names, which may be fewer than the table has axes."""
    content: float | Floats | str
    """A number, an array over the remaining axes, or a word that stands for one."""
    statement: _Statement


def _index_in(names: Names, word: str) -> int:
    """The index that a word stands for: it is one of the names, or a number that counts from 0."""
    if word in names or not word.isdecimal():
        return names.index(word)
    if float(word) >= len(names):
        raise UserError(f"there is no {names.what} {word:.40}; they count from 0 to {len(names) - 1}")
    return int(word)


class _Table:
    """The entries of T, O or R. The first two axes are action and state. Later entries take precedence."""

    def __init__(self, letter: str, axes: Sequence[Names]) -> None:
        self._letter = letter
        self._axes = axes
        self._entries: dict[tuple[int, int, int], list[_Entry]] = defaultdict(list)
        """By action, state and, in R, next state, since a row meets only a few of those."""
        self._next_states: set[int] = set()
        self._count = 0

    def add(self, statement: _Statement) -> None:
        if len(statement.fields) == len(self._axes):  # POMDPFiles.jl puts a colon before the number
            *fields, last = statement.fields
            statement = statement._replace(fields=fields, rest=f"{last} {statement.rest}")
        words = [*statement.fields, *statement.rest.split(maxsplit=1)[:1]]
        with located(f"line {statement.line}"):
            if not len(self._axes) - 2 <= len(words) <= len(self._axes) or not statement.rest.strip():
                form = " : ".join(axis.what for axis in self._axes)
                raise UserError(f"the entry should read '{self._letter}: {form}' and then a number")
            indices = tuple(
                _ANY if word == "*" else _index_in(axis, word)
                for word, axis in zip(words, self._axes, strict=False)
            )
        entry = _Entry(self._count, indices, self._content(statement, len(indices)), statement)
        next_state = indices[2] if self._letter == "R" and len(indices) > 2 else _ANY
        self._entries[indices[0], indices[1] if len(indices) > 1 else _ANY, next_state].append(entry)
        self._next_states.add(next_state)
        self._count += 1

    def _content(self, statement: _Statement, named: int) -> float | Floats | str:
        word = statement.rest.split(maxsplit=1)[-1].strip().lower()
        if (word, self._letter, named) in _SHORTHANDS:
            return word
        shape = [len(axis) for axis in self._axes[named:]]
        numbers = statement.numbers(math.prod(shape), skip=1)
        return numbers.reshape(shape) if shape else float(numbers[0])

    def _entries_for(self, action: int, state: int, next_states: Iterable[int] = (_ANY,)) -> list[_Entry]:
        """The entries that apply to a row, in the file's order."""
        keys = itertools.product((action, _ANY), (state, _ANY), next_states)
        return sorted(entry for key in keys for entry in self._entries.get(key, ()))

    def chances(self, action: int, state: int, start: Floats) -> tuple[Ints, Floats]:
        """The columns and chances of a row of T or O, without zeros, and scaled to sum to exactly one."""
        row, entries = np.zeros(len(self._axes[2])), self._entries_for(action, state)
        for _, indices, content, _ in entries:
            if len(indices) == 3:
                row[slice(None) if indices[2] == _ANY else indices[2]] = content
            elif isinstance(content, np.ndarray):
                row[:] = content[state] if len(indices) == 1 else content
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
            word = 1 + state * len(row) if len(last.indices) == 1 else None
            raise last.statement.error(f"{cause}: {error}", word) from None
        return columns, row[columns] / total

    def payoffs(self, action: int, state: int, successors: Ints, sightings: Floats) -> Floats:
        """R for each successor, averaged over the action's `sightings`, which has a row for each state."""
        rows = {_ANY: slice(None)} | {successor: row for row, successor in enumerate(successors.tolist())}
        entries = self._entries_for(action, state, self._next_states.intersection(rows))
        by_observation = any(entry.indices[3:] != (_ANY,) for entry in entries)
        table = np.zeros((len(successors), sightings.shape[1] if by_observation else 1))
        for _, indices, content, _ in entries:
            if len(indices) == 2:
                table[:] = np.asarray(content)[successors]
            else:
                table[rows[indices[2]], slice(None) if indices[3:] in ((), (_ANY,)) else indices[3]] = content
        payoffs: Floats = (table * sightings[successors]).sum(axis=1) if by_observation else table[:, 0]
        return payoffs


def read(path: Path) -> Model:
    """The model in a Cassandra file."""
    headers: dict[str, _Statement] = {}
    entries = []
    for statement in _statements(to_nfc(read_nonempty_text(path, MAX_BYTES))):
        key = statement.keyword.split()[0]
        if key in _TABLES:
            entries.append(statement)
        elif key not in _HEADERS:
            raise statement.error(unknown("keyword", key[:40], _HEADERS + _TABLES))
        elif key in headers:
            raise statement.error(f"'{key}' is given twice")
        elif statement.fields or not statement.rest.strip():
            raise statement.error(f"'{key}' has no value")
        else:
            headers[key] = statement
            if key in _AXES and headers.keys() >= {*_AXES}:
                _axes(headers)  # to refuse a model that is too large before reading its entries
    for key in ("discount", *_AXES):
        if key not in headers:
            raise UserError(f"there is no '{key}:' line")
    return _model(headers, entries)


def _axes(headers: dict[str, _Statement]) -> tuple[Names, Names, Names]:
    states, actions, observations = (_names(headers[key]) for key in _AXES)
    check_size(len(states), len(actions))
    if len(actions) * len(states) * len(observations) > MAX_OBSERVATION_TABLE:
        raise UserError(f"actions × states × observations is over the limit of {MAX_OBSERVATION_TABLE:,}")
    return states, actions, observations


def _model(headers: dict[str, _Statement], entries: list[_Statement]) -> Model:
    states, actions, observations = _axes(headers)
    discount, sign, start = _discount(headers["discount"]), _sign(headers), _start(headers, states)
    tables = {
        "t": _Table("T", (actions, states, states)),
        "o": _Table("O", (actions, states, observations)),
        "r": _Table("R", (actions, states, states, observations)),
    }
    for statement in entries:
        tables[statement.keyword].add(statement)

    pairs = [(action, state) for state in range(len(states)) for action in range(len(actions))]
    sightings = SparseRows.of([tables["o"].chances(*pair, start) for pair in pairs])
    observed = np.zeros((len(states), len(actions), len(observations)))
    observed.reshape(len(pairs), -1)[sightings.rows, sightings.columns] = sightings.chances
    transitions, payoffs, size = [], [], len(sightings.columns)
    for action, state in pairs:
        successors, chances = tables["t"].chances(action, state, start)
        check_size(len(states), len(actions), size := size + len(successors))
        transitions.append((successors, chances))
        payoffs.append(tables["r"].payoffs(action, state, successors, observed[:, action]))
    return Model(
        states=states.names,
        visible=(*observations.names, START),
        actions=actions.names,
        legal=(tuple(range(len(actions))),) * (len(observations) + 1),
        goals=frozenset(),
        transitions=SparseRows.of(transitions),
        payoffs=sign * np.concatenate(payoffs),
        sightings=sightings,
        discount=discount,
        start=len(observations),
        start_chances=start,
    )


def _words(statement: _Statement) -> list[str]:
    return statement.rest.replace(",", " ").split()


def _names(statement: _Statement) -> Names:
    words = _words(statement)
    counted = len(words) == 1 and words[0].isdecimal()
    with located(f"line {statement.line}"):
        if (float(words[0]) if counted else len(words)) > MAX_NAMES:
            raise UserError(f"there are more {statement.keyword} than the limit of {MAX_NAMES:,}")
        return Names(statement.keyword.removesuffix("s"), range(int(words[0])) if counted else words)


def _discount(statement: _Statement) -> float:
    discount = statement.numbers(1)[0]
    with located(f"line {statement.line}"):
        return check_discount(discount)


def _sign(headers: dict[str, _Statement]) -> int:
    word = headers["values"].rest.strip().lower() if "values" in headers else "reward"
    if word not in ("reward", "cost"):
        raise headers["values"].error(f"'values' should be reward or cost, not {word!r:.40}")
    return 1 if word == "reward" else -1


def _start(headers: dict[str, _Statement], states: Names) -> Floats:
    """The start belief: uniform, a list of probabilities, or uniform over states included or not excluded."""
    statement = headers.get("start")
    if not statement or statement.rest.strip().lower() == "uniform":
        return np.full(len(states), 1 / len(states))
    words = _words(statement)
    if len(words) == 1:
        lists_states = words[0] in states or len(states) > 1
    else:  # as R's pomdp package writes `start include:`
        lists_states = any(word in states and not word.isdecimal() for word in words)
    if statement.keyword == "start" and not lists_states:
        chances = statement.numbers(len(states))
        with located(f"line {statement.line}: start"):
            return chances / check_chances(chances)
    with located(f"line {statement.line}"):
        listed = np.isin(np.arange(len(states)), [_index_in(states, word) for word in words])
        allowed = ~listed if statement.keyword == "start exclude" else listed
        if not allowed.any():
            raise UserError("no state is left to start in")
    return allowed / np.count_nonzero(allowed)
