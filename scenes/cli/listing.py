"""`animats list`: the scenes and brains, or the parameters of a scene."""

from typing import Annotated

from typer import Argument, Option

from scenes.cli.console import print_table
from scenes.cli.options import SPEC_HELP


def list_all(
    scene: Annotated[str | None, Argument(metavar="[SCENE]", help="List this scene's parameters.")] = None,
    brain: Annotated[str | None, Option(metavar="SPEC", help=SPEC_HELP)] = None,
) -> None:
    """List the scenes and brains, or the parameters of one scene."""
    if scene or brain:
        _list_parameters(scene or "stalker", brain)
        return
    from scenes.catalog import describe_scenes
    from scenes.definition.brains import describe_all_brains

    sections = {"scene": describe_scenes(), "brain": describe_all_brains()}
    print_table((kind, name, about) for kind, entries in sections.items() for name, about in entries.items())


def _list_parameters(name: str, brain: str | None) -> None:
    from scenes.scene_file import load_scene
    from world.parameters import show

    scene = load_scene(name, brain)
    rows = [(each.key, show(scene.settings[each]), each.allowed, each.help) for each in scene.parameters]
    print_table([("KEY", "VALUE", "TAKES", "MEANING"), *rows])
