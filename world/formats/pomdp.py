"""Anthony Cassandra's `.POMDP` files. The last observation is the visible state."""

from pathlib import Path

import numpy as np

from world.beliefs.model import Model, Names, SparseRows, check_chances, check_discount, check_size
from world.core.arrays import Floats
from world.core.errors import UserError, located, unknown
from world.core.files import composed, read_filled_text
from world.formats.pomdp_entries import Entries, index_in
from world.formats.pomdp_text import Statement, statements

MAX_BYTES = 50_000_000
MAX_NAMES = 20_000
MAX_OBSERVATION_TABLE = 25_000_000
START = "(start)"
"""The visible state before any observation."""

_STARTS = ("start", "start include", "start exclude")
_AXES = ("states", "actions", "observations")
_HEADERS = ("discount", "values", *_AXES, *_STARTS)
_TABLES = ("t", "o", "r")


def read(path: Path) -> Model:
    headers: dict[str, Statement] = {}
    entries = []
    for statement in statements(composed(read_filled_text(path, MAX_BYTES))):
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


def _axes(headers: dict[str, Statement]) -> tuple[Names, Names, Names]:
    states, actions, observations = (_names(headers[key]) for key in _AXES)
    check_size(len(states), len(actions))
    if len(actions) * len(states) * len(observations) > MAX_OBSERVATION_TABLE:
        raise UserError(f"actions × states × observations is over the limit of {MAX_OBSERVATION_TABLE:,}")
    return states, actions, observations


def _model(headers: dict[str, Statement], entries: list[Statement]) -> Model:
    states, actions, observations = _axes(headers)
    discount, sign, start = _discount(headers["discount"]), _sign(headers), _start(headers, states)
    tables = {
        "t": Entries("T", (actions, states, states)),
        "o": Entries("O", (actions, states, observations)),
        "r": Entries("R", (actions, states, states, observations)),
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


def _words(statement: Statement) -> list[str]:
    return statement.rest.replace(",", " ").split()


def _names(statement: Statement) -> Names:
    words = _words(statement)
    counted = len(words) == 1 and words[0].isdecimal()
    with located(f"line {statement.line}"):
        if (float(words[0]) if counted else len(words)) > MAX_NAMES:
            raise UserError(f"there are more {statement.keyword} than the limit of {MAX_NAMES:,}")
        return Names(statement.keyword.removesuffix("s"), range(int(words[0])) if counted else words)


def _discount(statement: Statement) -> float:
    discount = statement.numbers(1)[0]
    with located(f"line {statement.line}"):
        return check_discount(discount)


def _sign(headers: dict[str, Statement]) -> int:
    word = headers["values"].rest.strip().lower() if "values" in headers else "reward"
    if word not in ("reward", "cost"):
        raise headers["values"].error(f"'values' should be reward or cost, not {word!r:.40}")
    return 1 if word == "reward" else -1


def _start(headers: dict[str, Statement], states: Names) -> Floats:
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
        listed = np.isin(np.arange(len(states)), [index_in(states, word) for word in words])
        allowed = ~listed if statement.keyword == "start exclude" else listed
        if not allowed.any():
            raise UserError("no state is left to start in")
    return allowed / np.count_nonzero(allowed)
