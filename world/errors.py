"""Mistakes that a user can mend."""

from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from difflib import get_close_matches

_MOST_NAMES_LISTED = 12


class UserError(Exception):
    """Bad input. The message names the file, the place and the cause, and is shown without a traceback."""


@contextmanager
def located(place: object) -> Iterator[None]:
    """Put `place` in front of the message of any UserError raised inside."""
    try:
        yield
    except UserError as error:
        raise UserError(f"{place}: {error}") from None


def unknown(what: str, name: str, known: Iterable[str]) -> UserError:
    """The error for a name that does not exist, suggesting the nearest one that does."""
    names = sorted(known)
    ending_so = [candidate for candidate in names if candidate.endswith(f".{name.lower()}")]
    if nearest := ending_so or get_close_matches(name.lower(), names, n=1):
        hint = f"did you mean '{nearest[0]}'?"
    elif len(names) <= _MOST_NAMES_LISTED:
        hint = f"choose from {', '.join(names)}"
    else:
        hint = f"the nearest is '{get_close_matches(name.lower(), names, n=1, cutoff=0)[0]}'"
    return UserError(f"unknown {what} '{name}'; {hint}")
