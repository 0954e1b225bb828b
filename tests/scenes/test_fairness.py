import gc
import sys
import tomllib
from pathlib import Path
from types import ModuleType

import pytest

from scenes.roster import brains_of
from scenes.scene_file import load_scene
from scenes.take import Take

PROJECT = tomllib.loads((Path(__file__).parents[2] / "pyproject.toml").read_text(encoding="utf-8"))
[TRUE_WORLD] = (
    tuple(f"{module}." for module in contract["forbidden_modules"])
    for contract in PROJECT["tool"]["importlinter"]["contracts"]
    if contract["type"] == "forbidden"
)
PAIRS = [
    (name, brain)
    for name in ("race", "gunnar", "board", "twisty", "hunt")
    for brain in brains_of(load_scene(name).game)
]


def truths_within_reach(start):
    """The classes of the true world whose instances can be reached by references, short of globals."""
    seen = {id(vars(module)) for module in list(sys.modules.values()) if isinstance(module, ModuleType)}
    waiting, found = [start], set()
    while waiting:
        thing = waiting.pop()
        if id(thing) not in seen and not isinstance(thing, type | ModuleType):
            seen.add(id(thing))
            if f"{type(thing).__module__}.".startswith(TRUE_WORLD):
                found.add(type(thing).__name__)
            waiting += gc.get_referents(thing)
    return found


@pytest.mark.parametrize(("name", "brain"), PAIRS)
def test_no_brain_holds_anything_that_leads_to_the_true_world(name, brain):
    take = Take.of(load_scene(name, brain), 0)
    for _ in range(5):
        take.tick()
    animats = take.simulation.animats
    assert not truths_within_reach([animats.brain, animats.percept])
    assert {"Terrain", "Bodies"} <= truths_within_reach(take)
