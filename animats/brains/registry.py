"""Finding a brain by the name that a user types."""

import re
import tomllib
from pathlib import Path
from pkgutil import resolve_name
from typing import NamedTuple

from animats.brains.base import BrainFactory
from planners.explorer import TILE_PLANNERS
from world.core.errors import UserError, unknown
from world.core.files import read_text

RULE_SETS = {path.stem: path for path in sorted((Path(__file__).parents[1] / "rules").glob("*.toml"))}

_BRAIN_FILE = re.compile(r".+?\.(?:toml|py(?::\w*)?)(?=\s*(?:,|$))", re.IGNORECASE)
_BEFORE_SETTING = re.compile(r",(?=\s*[A-Za-z_][\w.]*\s*(?:=|(?<!\.json)(?:,|$)))")


class BuiltIn(NamedTuple):
    about: str
    maker: str
    """A function from the brain's name to its BrainKind. It is only named, since importing it loads numba."""


BRAINS = {
    **{
        name: BuiltIn(tomllib.loads(read_text(path))["about"], "animats.brains.registry:_rule_set")
        for name, path in RULE_SETS.items()
    },
    **{
        name: BuiltIn(TILE_PLANNERS[name].about, "animats.brains.factories:exploration_brain")
        for name in ("explorer", "gunnar", "nearest")
    },
    "hybrid": BuiltIn(
        "Follows walls while it maps, and plans once it goes round in circles",
        "animats.brains.registry:_hybrid",
    ),
    "human": BuiltIn(
        "You, with the arrow keys, seeing only what the whiskers sense", "animats.brains.human:human_brain"
    ),
}
"""The built-in brains for free-form worlds."""


def find_brain(name: str, folder: Path = Path()) -> BrainFactory:
    """A built-in brain, or the rule file at `name`, taken from `folder`."""
    from animats.rules.brain import rule_brain

    if (word := name.lower()) in BRAINS:
        kind: BrainFactory = resolve_name(BRAINS[word].maker)(word)
        return kind
    if not word.endswith(".toml"):
        raise unknown("brain", name, BRAINS)
    return rule_brain(folder / name, built_in=False)


def _rule_set(name: str) -> BrainFactory:
    from animats.rules.brain import rule_brain

    return rule_brain(RULE_SETS[name], built_in=True)


def _hybrid(name: str) -> BrainFactory:
    from animats.brains.factories import hybrid_brain

    return hybrid_brain(name, find_brain("stalker"))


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
    values = {}
    for assignment in assignments:
        key, equals, value = assignment.partition("=")
        if not equals:
            raise UserError(f"{assignment!r} should have the form KEY=VALUE")
        values[key.strip().lower()] = value
    return values
