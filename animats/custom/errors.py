"""Errors in users' brains, reported with the user's own traceback and none of the adapters' frames."""

import traceback
from itertools import product
from pathlib import Path

from world.core.errors import UserError
from world.core.files import is_file

_ADAPTER_FOLDER = str(Path(__file__).parent)
_ROOT = Path(__file__).parents[2]
OWN_PACKAGES = ("world", "planners", "animats", "scenes")


class BrainError(UserError):
    """A user's brain has raised an exception, or has returned a command that is not valid."""


def error_for_exception(name: str, when: str, error: BaseException) -> BrainError:
    """The error for an exception from the brain `name`. `when` is a phrase such as "at tick 3"."""
    summary = traceback.TracebackException.from_exception(error)
    frames = [frame for frame in summary.stack if not frame.filename.startswith((_ADAPTER_FOLDER, "<frozen"))]
    summary.stack = traceback.StackSummary.from_list(frames)
    return BrainError(f"{name}: failed {when}:\n{''.join(summary.format()).rstrip()}{_name_clash(frames)}")


def _name_clash(frames: list[traceback.FrameSummary]) -> str:
    """A hint if a module beside the user's code has the name of one of our packages, or else ""."""
    for folder, name in product({Path(frame.filename).parent for frame in frames}, OWN_PACKAGES):
        for path in (folder / f"{name}.py", folder / name / "__init__.py"):
            if is_file(path) and folder != _ROOT:
                return f"\n`import {name}` gives a package of animats, and not {path}; rename yours"
    return ""


def error_for_result(name: str, when: str, result: object, hint: str) -> BrainError:
    """The error for an invalid result of `decide`. `hint` says what a valid one is."""
    return BrainError(f"{name}: {when}, decide returned {result!r:.80}; {hint}")
