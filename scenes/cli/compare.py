"""`animats compare`"""

import json
from collections import Counter
from functools import partial
from pathlib import Path
from statistics import fmean
from typing import TYPE_CHECKING, Annotated, cast

from typer import Option

from scenes.cli.console import announce_compilation, print_table, progress_bar
from scenes.cli.options import SPEC_HELP, Abstract, AsJson, Assignments, SceneName, Ticks
from scenes.limits import MAX_SEED, MAX_SEEDS
from world.errors import UserError, located

if TYPE_CHECKING:
    from scenes.results import Result
    from scenes.scene import Scene


def compare(
    name: SceneName,
    brains: Annotated[list[str] | None, Option("--brain", metavar="SPEC", help=SPEC_HELP)] = None,
    maps: Annotated[list[Path] | None, Option("--map", metavar="FILE", help="Run on each map given.")] = None,
    seeds: Annotated[
        int, Option(min=1, max=MAX_SEEDS, metavar="N", help="Runs for each brain and map.")
    ] = 20,
    first_seed: Annotated[
        int, Option(min=0, max=MAX_SEED, metavar="N", help="Seeds count up from this.")
    ] = 0,
    assignments: Assignments = None,
    ticks: Ticks = None,
    workers: Annotated[
        int | None,
        Option(min=1, max=256, metavar="N", help="Processes to use. By default all cores, if that pays."),
    ] = None,
    abstract: Abstract = False,
    as_json: AsJson = False,
) -> None:
    """Run brains on the same worlds and seeds, and print their mean measures or, with --json, every run."""
    from animats.brains import parse_assignments
    from scenes.experiments.batches import run_all
    from scenes.match import Match
    from scenes.scene_file import load_scenes

    with located("--set"):
        values = parse_assignments(assignments or [])
    map_files: list[Path | None] = [*maps] if maps else [None]
    scenes = [
        scene
        for file in map_files
        for scene in load_scenes(name, brains or [], file, values, ticks, abstract)
    ]
    announce_compilation()
    for scene in scenes:
        if scene.brain.needs_window:
            raise UserError(f"the brain '{scene.brain.name}' needs a window; use it with `animats run`")
        # A bad last map should not be found only after the first has run.
        build_world = partial(Match, scene) if scene.game else scene.place
        build_world(first_seed)
    with progress_bar(len(scenes) * seeds) as advance:
        results = run_all(scenes, range(first_seed, first_seed + seeds), workers, advance)
    if as_json:
        print(json.dumps({"runs": results}))
    else:
        _print_means(scenes, results, seeds)


def _print_means(scenes: "list[Scene]", results: "list[Result]", seeds: int) -> None:
    columns = list(results[0])[list(results[0]).index("ticks") :]
    rows: list[list[object]] = [["map", "brain", "outcomes", *columns]]
    for number, scene in enumerate(scenes):
        runs = results[number * seeds : (number + 1) * seeds]
        outcomes = Counter(run["outcome"] for run in runs).most_common()
        means = [
            "–" if runs[0][column] is None else fmean(cast(float, run[column]) for run in runs)
            for column in columns
        ]
        rows.append(
            [scene.map, scene.spec, ", ".join(f"{count} {outcome}" for outcome, count in outcomes), *means]
        )
    print_table(row if scenes[0].map else row[1:] for row in rows)
