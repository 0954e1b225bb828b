"""`animats compare`: several brains on the same worlds and seeds."""

from typing import TYPE_CHECKING, Annotated

from typer import Option

from scenes.cli import study
from scenes.cli.console import print_json, print_table, say
from scenes.cli.options import SPEC_HELP, SceneName
from scenes.definition.limits import MAX_SEEDS

if TYPE_CHECKING:
    from scenes.experiments import Comparison


@study.with_study_options
def compare(
    name: SceneName,
    brains: Annotated[list[str] | None, Option("--brain", metavar="SPEC", help=SPEC_HELP)] = None,
    maps: study.Maps = None,
    seeds: Annotated[
        int, Option(min=1, max=MAX_SEEDS, metavar="N", help="Runs for each brain and map.")
    ] = 20,
    first_seed: study.FirstSeed = 0,
    own_seeds: Annotated[
        bool, Option("--own-seeds", help="Give each brain other seeds, to see what chance alone does.")
    ] = False,
    *,
    options: study.StudyOptions,
) -> None:
    """Run brains on the same worlds and seeds, rank them, and say which is better at what."""
    from scenes import experiments
    from scenes.definition.toml import read_scene
    from scenes.experiments.execution.checkpoint import REPORT_FILE, RUNS_FILE

    specs = brains or read_scene(name).rivals
    scenes = options.load_scenes(name, specs, maps)
    with options.execution() as execution:
        comparison = experiments.compare(
            scenes, range(first_seed, first_seed + seeds), own_seeds=own_seeds, **execution
        )
    if options.as_json:
        print_json(comparison.as_json())
    else:
        print_comparison(comparison)
    study.print_failures(comparison.failures)
    if out := options.out:
        say(f"See {out / REPORT_FILE} and {out / RUNS_FILE}")


def print_comparison(comparison: "Comparison") -> None:
    """Print the means and differences on each map, and then the ranking."""
    from scenes.experiments.analysis import tables

    for map_name, entrants in comparison.by_map().items():
        if map_name:
            print(f"== {map_name} ==")
        print_table(tables.means_table(entrants))
        print()
        for title, differences in tables.by_pair(comparison.differences, map_name).items():
            print(tables.differences_in_words(differences))
            print_table(["", *row] for row in tables.differences_table(title, differences))
            print()
    tests = sum(difference.p_value is not None for difference in comparison.differences)
    allowance = f" Verdicts allow for all {tests} tests made (Holm), so some are stricter." * (tests > 1)
    print(f"Means with 95% intervals.{allowance}")
    if rule := tables.failure_rule(comparison.entrants):
        print(rule)
    if len(comparison.ranking.standings) > 1:
        print(f"\nRanking, by {comparison.ranking.by}:")
        print_table(tables.ranking_table(comparison.ranking))
