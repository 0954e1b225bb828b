"""Reading and writing scene files."""

import os
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Annotated, Any, Literal

from pydantic import BeforeValidator, Field

from animats import whiskers
from animats.brain import BrainKind
from animats.brains import describe_brains, find_brain, split_spec
from planners.explorer.kinds import PRUNING
from scenes.catalog import CATALOG
from scenes.layout import Layout
from scenes.limits import MAX_SEED, MAX_TICKS
from scenes.measures import ALWAYS_MEASURED, COSTLY, MEASURES
from scenes.scene import COMMON_PARAMETERS, GAME_PARAMETERS, Scene
from scenes.sizing import sized_for_world
from world import placement
from world.errors import UserError, located, unknown
from world.files import read_toml, write_whole
from world.schema import Schema

FORMAT = 1


class _Header(Schema):
    """All of a scene file but its parameters."""

    about: str = ""
    game: Annotated[Literal["", "tiles"], BeforeValidator(lambda game: str(game).lower())] = ""
    brain: str = ""
    map: str = ""
    seed: int = Field(0, ge=0, le=MAX_SEED)
    ticks: int = Field(3000, ge=1, le=MAX_TICKS)
    ticks_per_square_metre: float = Field(0, ge=0, le=MAX_TICKS)
    measures: list[str] = [name for name in MEASURES if name not in COSTLY]
    layout: Layout = Field(default_factory=Layout)


def load_scene(
    name: str,
    brain: str | None = None,
    map_file: Path | None = None,
    values: Mapping[str, object] | None = None,
    ticks: int | None = None,
    abstract: bool = False,
) -> Scene:
    """A catalog scene or scene file, with the given brain, map, parameter values and tick limit."""
    return load_scenes(name, [brain] if brain else [], map_file, values, ticks, abstract)[0]


def load_scenes(
    name: str,
    brains: Sequence[str],
    map_file: Path | None = None,
    values: Mapping[str, object] | None = None,
    ticks: int | None = None,
    abstract: bool = False,
) -> list[Scene]:
    """The scene once for each brain, or with its own. Each takes those of `values` that it knows."""
    base = _read(name)
    if map_file:  # what was placed by hand belongs to the world that the map replaces
        base = replace(
            base, map=map_file, layout=Layout(), about="", settings=base.settings | {placement.START.key: ()}
        )
    if abstract and not base.game:
        raise UserError(f"{name}: --abstract needs a scene with a game, such as gunnar")
    base = replace(base, abstract=abstract)
    if ticks:
        base = replace(base, ticks=ticks, ticks_per_square_metre=0)
    with located("--brain"):
        specs = [split_spec(spec) for spec in brains]
    variants = [
        (_with_brain(base, spec, brain), own) for spec, (brain, own) in zip(brains, specs, strict=True)
    ]
    variants = variants or [(base, {})]
    known = {parameter.key for scene, _ in variants for parameter in scene.parameters}
    _check_options(values or {}, known)
    scenes = []
    for scene, own in variants:
        foreign = known - {parameter.key for parameter in scene.parameters}
        with located("--set"):
            scene = scene.with_values(
                {key: value for key, value in (values or {}).items() if key not in foreign}
            )
        with located(f"--brain {scene.spec}"):
            scene = scene.with_values(own)
        with located(name):
            whiskers.layout(scene.settings)
        scenes.append(sized_for_world(scene))
    return scenes


def _with_brain(scene: Scene, spec: str, name: str) -> Scene:
    """Settings for the scene's own brain carry over where the new one has the same parameter."""
    swapped = replace(scene, brain=_checked(find_brain(name, for_game=bool(scene.game))), spec=spec)
    shared = {parameter.key for parameter in swapped.brain.parameters} & scene.settings.chosen.keys()
    with located(scene.name):
        return swapped.with_values({key: scene.settings.chosen[key] for key in shared})


def _checked(brain: BrainKind) -> BrainKind:
    """A rule file's parameters must fit into a scene file beside all the rest."""
    tables = {parameter.key.partition(".")[0] for parameter in COMMON_PARAMETERS}
    for parameter in brain.parameters:
        if (word := parameter.key.partition(".")[0]) in (*tables, *_Header.model_fields, "format"):
            raise UserError(
                f"{brain.name}: parameters.{parameter.key}: scenes use the name '{word}'; pick another"
            )
    return brain


def _check_options(values: Mapping[str, object], known: set[str]) -> None:
    """Point to where a key that `--set` cannot take belongs."""
    for key in values.keys() - known:
        if key in ("ticks", "seed", "brain", "map"):
            raise UserError(f"--set: '{key}' is not a parameter; use --{key}")
        if key in {
            parameter.key for parameter in (*GAME_PARAMETERS, PRUNING) if parameter not in COMMON_PARAMETERS
        }:
            raise UserError(f"--set: '{key}' is a parameter of the tile game, which this scene is not")
        for name in describe_brains():
            if key in {parameter.key for parameter in find_brain(name).parameters}:
                raise UserError(f"--set: '{key}' is a parameter of the brain '{name}', not of this one")


def _read(name: str) -> Scene:
    path = CATALOG.get(name.lower(), Path(name))
    if name.lower() not in CATALOG and not path.is_file() and path.suffix == "" and len(path.parts) == 1:
        raise unknown("scene", name, CATALOG)
    with located(name):
        if path.suffix.lower() != ".toml" and path.is_file():
            raise UserError("a scene is a catalog name or a .toml file; give a map with --map")
        document = read_toml(path, FORMAT)
        if "rules" in document:
            raise UserError("this is a rule file; give it with --brain, after a scene such as stalker")
        header = _Header.parse({key: document.pop(key) for key in _Header.model_fields if key in document})
        for measure in header.measures:
            if measure.lower() not in MEASURES:
                raise UserError(f"measures: {unknown('measure', measure, MEASURES)}")
        if header.map and not (path.parent / header.map).is_file():
            raise UserError(f"map: there is no file {path.parent / header.map}")
        if header.game and header.layout.model_fields_set:
            raise UserError("layout: a game's board is generated or comes from a map, and takes no layout")
        spec = header.brain or ("explorer" if header.game else "stalker")
        with located("brain"):
            brain_name, brain_values = split_spec(spec)
            brain = _checked(find_brain(brain_name, path.parent, bool(header.game)))
        scene = Scene(
            name=name,
            brain=brain,
            spec=spec,
            game=header.game,
            ticks=header.ticks,
            ticks_per_square_metre=header.ticks_per_square_metre,
            measures=tuple(dict.fromkeys([*ALWAYS_MEASURED, *map(str.lower, header.measures)])),
            about=header.about,
            seed=header.seed,
            map=path.parent / header.map if header.map else None,
            layout=header.layout,
        )
        values = dict(_flatten(document))
        _check_keys(values, scene)
        goal = {placement.GOAL.key: True} if header.layout.goals else {}
        return scene.with_values(goal | values).with_values(brain_values)


def _check_keys(values: Mapping[str, object], scene: Scene) -> None:
    """A mistyped key may have been meant for the header, or may be a header key typed under a table."""
    keys = [parameter.key for parameter in scene.parameters]
    for key in values:
        if key not in keys:
            table, _, last = key.rpartition(".")
            if table and last in _Header.model_fields:
                raise UserError(f"'{last}' belongs at the top of the file, above [{table}]")
            layout_keys = [f"layout.{name}" for name in Layout.model_fields]
            raise unknown("key", key, [*keys, "format", *_Header.model_fields, *layout_keys])


def _flatten(table: Mapping[str, Any], prefix: str = "") -> Iterator[tuple[str, object]]:
    for key, value in table.items():
        if isinstance(value, dict):
            yield from _flatten(value, f"{prefix}{key}.")
        else:
            yield prefix + key, value


def save_scene(scene: Scene, path: Path) -> None:
    """Write a scene with every parameter spelled out, so that it does not depend on defaults."""
    import tomli_w

    def from_there(file: Path) -> str:
        return Path(os.path.relpath(file.resolve(), path.resolve().parent)).as_posix()

    document: dict[str, Any] = {
        "format": FORMAT,
        "about": scene.about,
        **({"game": scene.game} if scene.game else {}),
        "brain": from_there(scene.brain.file) if scene.brain.file else scene.brain.name,
        **({"map": from_there(scene.map)} if scene.map else {}),
        "seed": scene.seed,
        "ticks": scene.ticks,
        "ticks_per_square_metre": scene.ticks_per_square_metre,
        "measures": scene.measures,
    }
    for parameter in scene.parameters:
        *tables, last = parameter.key.split(".")
        table = document
        for name in tables:
            table = table.setdefault(name, {})
        value = scene.settings[parameter]
        table[last] = value[0] if isinstance(value, tuple) and len(value) == 1 else value
    if layout := scene.layout.model_dump(exclude_unset=True):
        document["layout"] = layout
    write_whole(path, tomli_w.dumps(document).encode())
