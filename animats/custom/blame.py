"""Reporting what went wrong in a user's brain, with its own traceback and none of ours."""

import traceback
from pathlib import Path

from world.errors import UserError

_OURS = str(Path(__file__).parent)


class BrainError(UserError):
    """A user's brain has raised an exception, or has given a command that makes no sense."""


def raised(name: str, when: str, error: BaseException) -> BrainError:
    summary = traceback.TracebackException.from_exception(error)
    theirs = [frame for frame in summary.stack if not frame.filename.startswith((_OURS, "<frozen"))]
    summary.stack = traceback.StackSummary.from_list(theirs)
    return BrainError(f"{name}: failed {when}:\n{''.join(summary.format()).rstrip()}")


def returned(name: str, when: str, given: object, wanted: str) -> BrainError:
    return BrainError(f"{name}: {when}, decide returned {given!r:.80}; {wanted}")
