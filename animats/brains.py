"""Finding a brain by the name that a user types."""

import re
import tomllib
from pathlib import Path

from animats.brain import BrainKind
from animats.human import HUMAN
from world.errors import UserError, unknown
from world.files import read_text

RULE_SETS = {path.stem: path for path in sorted(Path(__file__).with_name("rules").glob("*.toml"))}


def describe_brains() -> dict[str, str]:
    """A line about each built-in brain."""
    rule_sets = {name: tomllib.loads(read_text(path))["about"] for name, path in RULE_SETS.items()}
    return {**rule_sets, HUMAN.name: "You, with the arrow keys, seeing only what the whiskers sense"}


def find_brain(name: str, folder: Path = Path()) -> BrainKind:
    """A built-in brain, or the rule file at `name`, taken from `folder`."""
    from animats.rules.brain import rule_brain  # loads numba, which listing the brains does not need

    if name.lower() == HUMAN.name:
        return HUMAN
    if name.lower() in RULE_SETS:
        return rule_brain(RULE_SETS[name.lower()], built_in=True)
    if name.lower().endswith(".toml"):
        return rule_brain(folder / name, built_in=False)
    raise unknown("brain", name, describe_brains())


def split_spec(spec: str) -> tuple[str, dict[str, str]]:
    """`stalker,spin.release=false` as a name and settings. Commas inside a list do not split."""
    name, *assignments = re.split(r",(?=\s*[A-Za-z_][\w.]*\s*(?:=|,|$))", spec.strip().rstrip(","))
    return name.strip(), parse_assignments(assignments)


def parse_assignments(assignments: list[str]) -> dict[str, str]:
    values = {}
    for assignment in assignments:
        key, equals, value = assignment.partition("=")
        if not equals:
            raise UserError(f"'{assignment}' should have the form KEY=VALUE")
        values[key.strip().lower()] = value
    return values
