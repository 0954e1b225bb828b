"""The page docs/parameters.md, made from the declarations. `make reference` rewrites it."""

from collections.abc import Iterable

from animats.brains import describe_brains, find_brain
from planners.explorer import TILE_PLANNERS
from scenes.scene import COMMON_PARAMETERS, GAME_PARAMETERS
from world.parameters import Parameter, Value, show

_INTRODUCTION = """\
# Parameters

Set one with `--set KEY=VALUE`, after a brain's name (`--brain stalker,follow.gap=0.3`), or in a
[scene file](scenes.md). A scene may change the defaults below: `animats list SCENE` shows its values.
Live parameters can change in mid-run, and have sliders in the viewer.

This page is made from the declarations by `make reference`.
"""


def reference_page() -> str:
    brains = [find_brain(name) for name in describe_brains()]
    sections = [_section(f"Brain `{brain.name}`", brain.parameters) for brain in brains if brain.parameters]
    sections += [
        _section("The tile game", [each for each in GAME_PARAMETERS if each not in COMMON_PARAMETERS])
    ]
    sections += [
        _section(f"Brain `{name}` in the tile game", find_brain(name, for_game=True).parameters)
        for name in TILE_PLANNERS
    ]
    return "\n".join([_INTRODUCTION, _section("Bodies and worlds", COMMON_PARAMETERS), *sections])


def _section(title: str, parameters: Iterable[Parameter[Value]]) -> str:
    lines = [f"## {title}", "", "| Key | Default | Takes | Live | Meaning |", "| --- " * 5 + "|"]
    for each in parameters:
        cells = f"`{each.key}`", show(each.default), each.allowed, "yes" if each.live else "", each.help
        lines.append(f"| {' | '.join(cells)} |")
    return "\n".join(lines) + "\n"


if __name__ == "__main__":
    print(reference_page(), end="")
