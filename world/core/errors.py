"""`UserError`, the exception for bad input, and helpers that word its messages."""

from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager
from contextvars import ContextVar
from difflib import get_close_matches

_MAX_NAMES_LISTED = 12
_LONGEST_NAME_SHOWN = 200

_spellings: ContextVar[Mapping[str, str] | None] = ContextVar("spellings", default=None)


class UserError(Exception):
    """Bad input. The message names the file, the place and the cause, and is shown without a traceback."""


def option(name: str) -> str:
    """The name by which messages should refer to an option, such as `--force`. See `options_spelled`."""
    return (_spellings.get() or {}).get(name, name)


@contextmanager
def options_spelled(spellings: Mapping[str, str]) -> Iterator[None]:
    """Make `option` give these spellings inside the block, such as the keywords of a Python function.

    Where blocks are nested, the outer one's spellings win.
    """
    token = _spellings.set({**spellings, **(_spellings.get() or {})})
    try:
        yield
    finally:
        _spellings.reset(token)


def printable(text: object) -> str:
    """The text with line breaks and invisible characters escaped, so that a message stays on one line."""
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
    same_ending = [candidate for candidate in names if candidate.endswith(f".{name.lower()}")]
    if nearest := same_ending or get_close_matches(name.lower(), names, n=1):
        hint = f"did you mean '{nearest[0]}'?"
    elif len(names) <= _MAX_NAMES_LISTED:
        hint = f"choose from {', '.join(names)}"
    else:
        hint = f"the nearest is '{get_close_matches(name.lower(), names, n=1, cutoff=0)[0]}'"
    return UserError(printable(f"unknown {what} '{name}'; {hint}"))
