"""The page docs/parameters.md, made from the declarations. `make reference` rewrites it."""

from collections.abc import Iterable

from scenes.definition.brains import brain_for, brains_of
from scenes.definition.scene import COMMON_PARAMETERS
from scenes.games import GAMES
from world.parameters import Parameter, Value, show

_INTRODUCTION = """\
# Parameters

Set one with `--set KEY=VALUE`, after a brain's name (`--brain stalker,follow.gap=0.3`), or in a
[scene file](scenes.md). A scene may change the defaults below: `animats list SCENE` shows its values.
Live parameters can change in mid-run, and have sliders in the viewer.

This page is made from the declarations by `make reference`.
"""


def reference_page() -> str:
    """The page as Markdown: a table for the common parameters, and one for each brain and game."""
    sections = {"Bodies and worlds": COMMON_PARAMETERS}
    sections |= {f"Brain `{name}`": brain_for(name, "").parameters for name in brains_of("")}
    for game, plugin in GAMES.items():
        sections[f"The game `{game}`"] = plugin.parameters
        for name in brains_of(game):
            sections[f"Brain `{name}` in `{game}`"] = brain_for(name, game).parameters
    return "\n".join([_INTRODUCTION, *(_section(title, own) for title, own in sections.items() if own)])


def _section(title: str, parameters: Iterable[Parameter[Value]]) -> str:
    lines = [f"## {title}", "", "| Key | Default | Takes | Live | Meaning |", "| --- " * 5 + "|"]
    for each in parameters:
        cells = f"`{each.key}`", show(each.default), each.allowed, "yes" if each.live else "", each.help
        lines.append(f"| {' | '.join(cells)} |")
    return "\n".join(lines) + "\n"


if __name__ == "__main__":
    print(reference_page(), end="")
