"""Mistakes that a user can mend."""

from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager
from contextvars import ContextVar
from difflib import get_close_matches

_MOST_NAMES_LISTED = 12
_LONGEST_NAME_SHOWN = 200

_spellings: ContextVar[Mapping[str, str] | None] = ContextVar("spellings", default=None)


class UserError(Exception):
    """Bad input. The message names the file, the place and the cause, and is shown without a traceback."""


def option(name: str) -> str:
    """What a message should call an option of the command, such as `--force`, for the present caller."""
    return (_spellings.get() or {}).get(name, name)


@contextmanager
def options_spelled(spellings: Mapping[str, str]) -> Iterator[None]:
    """Inside, `option` gives these spellings, as Python's keywords. Those of an outer caller win."""
    token = _spellings.set({**spellings, **(_spellings.get() or {})})
    try:
        yield
    finally:
        _spellings.reset(token)


def printable(text: object) -> str:
    """With line breaks and invisible characters spelled out, so that a message shows them on one line."""
    return "".join(letter if letter.isprintable() else repr(letter)[1:-1] for letter in str(text))


@contextmanager
def located(place: object) -> Iterator[None]:
    """Put `place` in front of the message of any UserError raised inside."""
    try:
        yield
    except UserError as error:
        raise UserError(f"{printable(place)}: {error}") from None


def unknown(what: str, name: str, known: Iterable[str]) -> UserError:
    """The error for a name that does not exist, suggesting the nearest one that does."""
    name, names = name[:_LONGEST_NAME_SHOWN], sorted(known)
    ending_so = [candidate for candidate in names if candidate.endswith(f".{name.lower()}")]
    if nearest := ending_so or get_close_matches(name.lower(), names, n=1):
        hint = f"did you mean '{nearest[0]}'?"
    elif len(names) <= _MOST_NAMES_LISTED:
        hint = f"choose from {', '.join(names)}"
    else:
        hint = f"the nearest is '{get_close_matches(name.lower(), names, n=1, cutoff=0)[0]}'"
    return UserError(printable(f"unknown {what} '{name}'; {hint}"))
