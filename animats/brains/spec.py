"""Parsing a brain's spec: its name or file, and then any settings, as in `stalker,spin.release=false`."""

import re

from world.core.errors import UserError

PYTHON_BRAIN = re.compile(r"(?P<file>.+\.py)(?::(?P<name>\w*))?", re.IGNORECASE)
_BRAIN_FILE = re.compile(r".+?\.(?:toml|py(?::\w*)?)(?=\s*(?:,|$))", re.IGNORECASE)
_BEFORE_SETTING = re.compile(r",(?=\s*[A-Za-z_][\w.]*\s*(?:=|(?<!\.json)(?:,|$)))")


def is_python_brain(name: str) -> bool:
    """Whether a brain's name has the form `file.py` or `file.py:Class`."""
    return PYTHON_BRAIN.fullmatch(name) is not None


def brain_name(spec: str) -> str:
    """The name or path with which a spec begins. A path may hold commas."""
    file = _BRAIN_FILE.match(spec := spec.strip())
    return file[0] if file else _BEFORE_SETTING.split(spec.rstrip(","))[0].strip()


def split_spec(spec: str) -> tuple[str, dict[str, str]]:
    """`stalker,spin.release=false` as a name and settings. Commas inside a path or a list do not split."""
    name = brain_name(spec)
    _, *assignments = _BEFORE_SETTING.split(spec.strip().rstrip(",").removeprefix(name))
    return name, parse_assignments(assignments)


def parse_assignments(assignments: list[str]) -> dict[str, str]:
    """The values of `KEY=VALUE` texts, by key in lower case."""
    values = {}
    for assignment in assignments:
        key, equals, value = assignment.partition("=")
        if not equals:
            raise UserError(f"{assignment!r} should have the form KEY=VALUE")
        values[key.strip().lower()] = value
    return values
