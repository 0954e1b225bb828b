"""Making and running scenes from Python."""

import json
from collections.abc import Mapping, Sequence
from os import PathLike, fspath
from pathlib import Path

from scenes.definition.limits import MAX_SEED, MAX_TICKS, whole_number
from scenes.definition.scene import Scene
from scenes.definition.toml import FORMAT, scene_from_table
from scenes.scene_file import load_scene
from scenes.simulation.game_runner import play
from scenes.simulation.loop import RunSetup, Simulation
from scenes.simulation.results import Result
from world.core.errors import UserError, located, options_spelled
from world.core.files import checked_table

FilePath = str | PathLike[str]

KEYWORDS = {
    "--set": "settings",
    "--brain": "brain",
    "--brain ": "brain=",
    "--abstract": "abstract=True",
    "add --abstract": "add abstract=True",
    "--map": "map=",
    "--ticks": "ticks=",
    "--seed": "seed=",
    "--force": "overwrite=True",
}
"""What messages call the command's options when the caller is a program."""


def load(
    scene: FilePath | Scene,
    brain: str | type | None = None,
    *,
    map: FilePath | None = None,
    settings: Mapping[str, object] | None = None,
    ticks: int | None = None,
    abstract: bool = False,
) -> Scene:
    """A catalog scene, a scene file, or a scene that is already loaded, with whatever changes are given.

    `brain` is a class, or anything that `--brain` takes. `abstract` plays a game without a body.
    """
    ticks = None if ticks is None else whole_number("ticks", ticks, 1, MAX_TICKS)
    source = scene if isinstance(scene, Scene) else fspath(scene)
    values = {key.lower(): _plain(value) for key, value in (settings or {}).items()}
    abstract = abstract or (isinstance(scene, Scene) and scene.abstract)
    with options_spelled(KEYWORDS):
        return load_scene(source, brain, Path(map) if map else None, values, ticks, abstract)


def build(table: Mapping[str, object], name: str = "built") -> Scene:
    """A scene from the keys and tables that a scene file would hold."""
    with located(name), options_spelled(KEYWORDS):
        document = checked_table(json.loads(json.dumps(table, default=_as_json)), FORMAT)
        scene = scene_from_table(document, name, Path())
    return load(scene)


def run(scene: FilePath | Scene, seed: int | None = None) -> Result:
    """Run to the end, with no window, and return the result as `animats run --json` gives it."""
    scene, seed = settled(scene, seed)
    if scene.brain.needs_window:
        raise UserError(f"the brain '{scene.brain.name}' needs a window; use watch")
    return play(scene, seed) if scene.abstract else Simulation([RunSetup.of(scene, seed)]).finish()[0]


def watch(scene: FilePath | Scene, seed: int | None = None) -> Result:
    """Run in the viewer until its window is closed."""
    from scenes import viewer

    scene, seed = settled(scene, seed)
    if scene.abstract:
        raise UserError("an abstract game has no window; load it with a body, or record it")
    return viewer.watch([scene], seed)[0][0]


def _loaded(scene: FilePath | Scene) -> Scene:
    return scene if isinstance(scene, Scene) else load(scene)


def all_loaded(scenes: FilePath | Scene | Sequence[FilePath | Scene]) -> Sequence[Scene]:
    """One scene or several, of which some may only be named."""
    return [_loaded(scenes)] if isinstance(scenes, str | PathLike | Scene) else list(map(_loaded, scenes))


def settled(scene: FilePath | Scene, seed: int | None) -> tuple[Scene, int]:
    """The scene, loaded if it is only named, and the seed or else the scene's own."""
    scene = _loaded(scene)
    return scene, scene.seed if seed is None else whole_number("seed", seed, 0, MAX_SEED)


def _as_json(value: object) -> object:
    if (plain := _plain(value)) is value:
        raise UserError(f"a scene file holds numbers, switches, text, lists and tables, not {value!r:.60}")
    return plain


def _plain(value: object) -> object:
    """numpy's numbers and arrays, and paths, as Python's own."""
    if isinstance(value, list | tuple):
        return [_plain(each) for each in value]
    if isinstance(value, PathLike):
        return fspath(value)
    return value.tolist() if hasattr(value, "tolist") else value
