"""Reporting what went wrong in a user's brain, with its own traceback and none of ours."""

import traceback
from itertools import product
from pathlib import Path

from world.core.errors import UserError
from world.core.files import is_file

_OURS = str(Path(__file__).parent)
_ROOT = Path(__file__).parents[2]
_PACKAGES = ("world", "planners", "animats", "scenes")


class BrainError(UserError):
    """A user's brain has raised an exception, or has given a command that makes no sense."""


def raised(name: str, when: str, error: BaseException) -> BrainError:
    summary = traceback.TracebackException.from_exception(error)
    theirs = [frame for frame in summary.stack if not frame.filename.startswith((_OURS, "<frozen"))]
    summary.stack = traceback.StackSummary.from_list(theirs)
    return BrainError(f"{name}: failed {when}:\n{''.join(summary.format()).rstrip()}{_name_clash(theirs)}")


def _name_clash(frames: list[traceback.FrameSummary]) -> str:
    """A line about a module beside the user's code that cannot be imported, since its name is ours."""
    for folder, name in product({Path(frame.filename).parent for frame in frames}, _PACKAGES):
        for path in (folder / f"{name}.py", folder / name / "__init__.py"):
            if is_file(path) and folder != _ROOT:
                return f"\n`import {name}` gives a package of animats, and not {path}; rename yours"
    return ""


def returned(name: str, when: str, given: object, wanted: str) -> BrainError:
    return BrainError(f"{name}: {when}, decide returned {given!r:.80}; {wanted}")
