"""Finding a brain by the name that a user types."""

import re
import tomllib
from pathlib import Path

from animats.brain import BrainKind
from animats.human import HUMAN
from planners.explorer import TILE_PLANNERS
from world.errors import UserError, unknown
from world.files import read_text

RULE_SETS = {path.stem: path for path in sorted(Path(__file__).with_name("rules").glob("*.toml"))}


def describe_brains() -> dict[str, str]:
    """A line about each built-in brain for free-form worlds."""
    rule_sets = {name: tomllib.loads(read_text(path))["about"] for name, path in RULE_SETS.items()}
    return {
        **rule_sets,
        **{name: kind.about for name, kind in TILE_PLANNERS.items()},
        "hybrid": "Follows walls while it maps, and plans once it goes round in circles",
        HUMAN.name: "You, with the arrow keys, seeing only what the whiskers sense",
    }


def find_brain(name: str, folder: Path = Path()) -> BrainKind:
    """A built-in brain, or the rule file at `name`, taken from `folder`."""
    # These load numba, which listing the brains does not need.
    from animats.planned.kinds import hybrid_brain, roaming_brain
    from animats.rules.brain import rule_brain

    word = name.lower()
    if word in TILE_PLANNERS:
        return roaming_brain(word)
    if word not in (*RULE_SETS, "hybrid", HUMAN.name) and not word.endswith(".toml"):
        raise unknown("brain", name, describe_brains())
    if word == HUMAN.name:
        return HUMAN
    if word == "hybrid":
        return hybrid_brain(find_brain("stalker"))
    return rule_brain(RULE_SETS.get(word, folder / name), built_in=word in RULE_SETS)


def split_spec(spec: str) -> tuple[str, dict[str, str]]:
    """`stalker,spin.release=false` as a name and settings. Commas inside a list do not split."""
    name, *assignments = re.split(r",(?=\s*[A-Za-z_][\w.]*\s*(?:=|,|$))", spec.strip().rstrip(","))
    return name.strip(), parse_assignments(assignments)


def parse_assignments(assignments: list[str]) -> dict[str, str]:
    values = {}
    for assignment in assignments:
        key, equals, value = assignment.partition("=")
        if not equals:
            raise UserError(f"{assignment!r} should have the form KEY=VALUE")
        values[key.strip().lower()] = value
    return values
