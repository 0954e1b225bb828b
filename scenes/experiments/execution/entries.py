"""Loading the entries of a tournament, of which some may not load."""

import os
import sys
from collections.abc import Iterator, Mapping, Sequence
from contextlib import chdir, contextmanager
from dataclasses import replace
from pathlib import Path

from animats.brains.registry import split_spec
from animats.custom.errors import BrainError
from animats.custom.factories import absent_brain
from animats.custom.loading import BrainSource, names_code, neighbours_of, search_path
from scenes.definition.brains import brain_for
from scenes.definition.limits import DEFAULT_TIME_LIMIT
from scenes.definition.scene import Scene
from scenes.definition.toml import checked, read_scene
from scenes.experiments.execution.time_limit import TimeLimit
from scenes.experiments.execution.worker import Worker, WorkerLostError
from scenes.scene_file import load_scenes
from world.core.errors import UserError, located
from world.core.files import is_file


def load_entries(
    scene: str,
    brains: Sequence[str | type],
    maps: Sequence[Path | None] = (None,),
    values: Mapping[str, object] | None = None,
    ticks: int | None = None,
    abstract: bool = False,
    time_limit: float = DEFAULT_TIME_LIMIT,
) -> list[Scene]:
    """The scene on each map with each brain, map by map.

    Each Python file is first loaded in a worker. One that raises, hangs or exits there is never loaded here,
    and gets a stand-in whose runs all fail. BrainError is raised only if that leaves no brain.
    """
    faults = _load_files(brains, read_scene(scene).game, TimeLimit(time_limit))
    sound = [brain for brain in brains if brain not in faults]
    if faults and not sound:
        raise BrainError("\n".join(faults.values()))
    entries = []
    for map_file in maps:
        loaded = load_scenes(scene, sound, map_file, values, ticks, abstract)
        for place, spec in enumerate(brains):
            if spec in faults:
                stand_in = replace(loaded[0], brain=absent_brain(str(spec), faults[spec]), spec=str(spec))
                loaded.insert(place, stand_in)
        entries += loaded
    return entries


def _load_files(brains: Sequence[str | type], game: str, limit: TimeLimit) -> dict[str | type, str]:
    """Load the Python files that can be, and return why each of the others cannot.

    A missing file is left to be the user's mistake.
    """
    faults: dict[str | type, str] = {}
    with located("--brain"):
        names = {spec: split_spec(spec)[0] for spec in brains if isinstance(spec, str)}
    with Worker() as worker:
        for spec, name in names.items():
            if names_code(name) and (file := BrainSource.named(name).file) and is_file(file):
                try:
                    list(worker.for_entry(name).run(limit, _load, name, game))
                    with _keeping_surroundings():
                        brain_for(name, game)
                except UserError as error:
                    faults[spec] = str(error)
                except WorkerLostError as loss:
                    faults[spec] = f"{name}: {loss}"
    return faults


@contextmanager
def _keeping_surroundings() -> Iterator[None]:
    """Undo changes to the working folder, environment and import path, which other entries would inherit."""
    environment, folders, modules = dict(os.environ), search_path(), set(sys.modules)
    with chdir(os.curdir):
        try:
            yield
        finally:
            for name in os.environ.keys() - environment.keys():
                del os.environ[name]
            os.environ.update(environment)
            added = set(search_path()) - set(folders)
            sys.path[:] = [folder for folder in sys.path if folder not in added]
            for folder in added:
                for name in neighbours_of(Path(folder, "__init__.py").absolute()).keys() - modules:
                    del sys.modules[name]


def _load(name: str, game: str) -> Iterator[None]:
    checked(brain_for(name, game))
    yield
