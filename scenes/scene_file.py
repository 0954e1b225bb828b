"""Loading a scene with the brains, map and settings that a user asks for."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from pathlib import Path

from animats.brains.registry import split_spec
from animats.sensors import whiskers
from scenes.definition.brains import brain_for, brains_of
from scenes.definition.layout import Layout
from scenes.definition.scene import COMMON_PARAMETERS, Scene, sized_for_world
from scenes.definition.toml import check_parameter_names, read_scene
from scenes.games import GAMES
from world import generators
from world.core.errors import UserError, located, option
from world.geometry import placement


def load_scene(
    name: str | Scene,
    brain: str | type | None = None,
    map_file: Path | None = None,
    values: Mapping[str, object] | None = None,
    ticks: int | None = None,
    abstract: bool = False,
) -> Scene:
    """A catalog scene or scene file, with the given brain, map, parameter values and tick limit."""
    return load_scenes(name, [brain] if brain else [], map_file, values, ticks, abstract)[0]


def load_scenes(
    source: str | Scene,
    brains: Sequence[str | type],
    map_file: Path | None = None,
    values: Mapping[str, object] | None = None,
    ticks: int | None = None,
    abstract: bool = False,
) -> list[Scene]:
    """The scene once for each brain, or with its own. Each takes those of `values` that it knows."""
    base = source if isinstance(source, Scene) else read_scene(source)
    name = base.name
    if base.brain.origin == "withheld" and not brains:
        raise UserError(
            f"{name}: its brain is Python code, which a scene file alone never loads; "
            f"if you trust it, add {option('--brain ')}{base.brain.name}"
        )
    if map_file:  # what was placed by hand belongs to the world that the map replaces
        base = replace(
            base, map=map_file, layout=Layout(), about="", settings=base.settings | {placement.START.key: ()}
        )
    if abstract and not base.game:
        raise UserError(f"{name}: {option('--abstract')} needs a scene with a game, such as gunnar or wumpus")
    if not (abstract or base.has_floor):
        raise UserError(f"{base.map}: a model has no floor for a body to walk; {option('add --abstract')}")
    base = replace(base, abstract=abstract)
    if ticks:
        base = replace(base, ticks=ticks, ticks_per_square_metre=0)
    with located(option("--brain")):
        specs: list[tuple[str | type, dict[str, str]]] = [
            split_spec(spec) if isinstance(spec, str) else (spec, {}) for spec in brains
        ]
    variants = [
        (_with_brain(base, spec, brain), own) for spec, (brain, own) in zip(brains, specs, strict=True)
    ]
    variants = variants or [(base, {})]
    known = {parameter.key for scene, _ in variants for parameter in scene.parameters}
    with located(option("--set")):
        _check_options(values or {}, known, base.game)
        if base.map and (
            ignored := [each.key for each in generators.PARAMETERS if each.key in (values or {})]
        ):
            raise UserError(f"'{ignored[0]}' shapes generated worlds only; world.scale resizes a map")
    scenes = []
    for scene, own in variants:
        foreign = known - {parameter.key for parameter in scene.parameters}
        with located(option("--set")):
            scene = scene.with_values(
                {key: value for key, value in (values or {}).items() if key not in foreign}
            )
        with located(option("--brain ") + scene.spec):
            scene = scene.with_values(own)
        with located(name):
            whiskers.layout(scene.settings)
        scenes.append(sized_for_world(scene))
    return scenes


def _with_brain(scene: Scene, spec: str | type, name: str | type) -> Scene:
    """Settings for the scene's own brain carry over where the new one has the same parameter."""
    brain = check_parameter_names(brain_for(name, scene.game))
    swapped = replace(scene, brain=brain, spec=spec if isinstance(spec, str) else brain.name)
    shared = {parameter.key for parameter in brain.parameters} & scene.settings.chosen.keys()
    values: dict[str, object] = {key: scene.settings.chosen[key] for key in shared}
    with located(scene.name):
        if scene.brain.origin == "withheld" and scene.brain.class_name == brain.class_name:
            values |= split_spec(scene.spec)[1]
        return swapped.with_values(values)


def _check_options(values: Mapping[str, object], known: set[str], game: str) -> None:
    """Point to where a key that `--set` cannot take belongs."""
    for key in sorted(values.keys() - known):
        if key in ("ticks", "seed", "brain", "map"):
            raise UserError(f"'{key}' is not a parameter; use {option(f'--{key}')}")
        for name in brains_of(game):
            if key in {parameter.key for parameter in brain_for(name, game).parameters}:
                raise UserError(f"'{key}' is a parameter of the brain '{name}', not of this one")
        for other, kind in GAMES.items():
            players = [brain_for(name, other).parameters for name in brains_of(other)]
            if key in {parameter.key for group in (kind.parameters, *players) for parameter in group}:
                raise UserError(f"'{key}' belongs to the game '{other}', which this scene does not play")
        if key in {parameter.key for parameter in COMMON_PARAMETERS}:
            raise UserError(f"'{key}' belongs to free-form worlds, and this scene plays a game")
