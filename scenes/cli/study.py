"""What `compare` and `tune` share: their options, their scenes, and what they say while they run."""

import sys
import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from datetime import timedelta
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from typer import Exit, Option

from scenes.cli.console import announce_compilation, say
from scenes.cli.options import values_of
from scenes.definition.limits import MAX_SEED
from world.core.errors import located

if TYPE_CHECKING:
    from scenes.definition.scene import Scene
    from scenes.experiments import Progress
    from scenes.simulation.results import Result

Maps = Annotated[
    list[Path] | None, Option("--map", metavar="FILE", help="Run on each map given, or in the folder given.")
]
FirstSeed = Annotated[int, Option(min=0, max=MAX_SEED, metavar="N", help="Seeds count up from this.")]
Measures = Annotated[
    list[str] | None, Option("--measure", metavar="NAME", help="Take this measure as well as the scene's.")
]
Workers = Annotated[
    int | None,
    Option(min=1, max=256, metavar="N", help="Processes to use. By default all cores, if that pays."),
]
Cluster = Annotated[str | None, Option(metavar="ADDRESS", help="Run on the dask scheduler at this address.")]
Out = Annotated[Path | None, Option(metavar="DIR", help="Write the runs as CSV, and an HTML report, here.")]
TimeLimit = Annotated[
    float,
    Option(metavar="SECONDS", help="The longest that a Python brain may take to load, or to decide once."),
]
Replace = Annotated[bool, Option("--force", help="Make a finished study again, or move another aside.")]

_SECONDS_BETWEEN_LINES = 5
_MOST_FAILURES_TOLD = 5
_INTERRUPTED = 130


def scenes_for(
    name: str,
    brains: Sequence[str],
    maps: Sequence[Path] | None,
    assignments: list[str] | None,
    ticks: int | None,
    abstract: bool,
    measures: Sequence[str] | None,
    time_limit: float,
) -> "list[Scene]":
    """Map by map, and brain by brain."""
    from scenes.experiments.execution.entries import load_entries
    from scenes.experiments.meanings import measuring
    from world.formats import maps_at

    announce_compilation()
    values = values_of(assignments)
    files: list[Path | None] = (
        [*dict.fromkeys(file for path in maps for file in maps_at(path))] if maps else [None]
    )
    scenes = load_entries(name, brains, files, values, ticks, abstract, time_limit)
    with located("--measure"):
        return [measuring(scene, [measure.lower() for measure in measures or []]) for scene in scenes]


@contextmanager
def watching() -> "Iterator[Callable[[Progress], None]]":
    """Gives a function that shows progress: as a bar on a terminal, and otherwise as a line now and then."""
    from scenes.experiments.tables import failure_in_words

    latest: Progress | None = None
    with _bar() if sys.stderr.isatty() else _lines() as show:

        def watch(progress: "Progress") -> None:
            nonlocal latest
            if not latest and progress.set_aside:
                say(
                    f"The earlier results are kept apart, in {progress.set_aside}. Results are reused "
                    "only if animats, its libraries and the files are unchanged, and never a Python brain's."
                )
            if progress.stopped and not (latest and latest.stopped):
                say(f"Stopped {failure_in_words(progress.stopped)}. The study goes on; see --time-limit.")
            if not latest and progress.resumed:
                say(f"Resuming: {progress.resumed:,} runs were saved.")
            if not progress.saving and (not latest or latest.saving):
                say("The cache folder cannot be written, so this cannot be resumed. Use --out.")
            show(latest := progress)

        try:
            yield watch
        except KeyboardInterrupt:
            if latest and latest.saving:
                say(
                    "Interrupted. The finished runs are saved, and the same command carries on from them, "
                    "but makes a Python brain's again."
                )
            raise Exit(_INTERRUPTED) from None


def _in_words(progress: "Progress") -> str:
    count = f"{int(progress.done):,} of {progress.total:,} runs"
    if not progress.workers:
        return f"{count}, waiting for workers"
    if progress.seconds_left is None:
        return count
    return f"{count}, {timedelta(seconds=round(min(progress.seconds_left, 1e9)))} left"


@contextmanager
def _bar() -> "Iterator[Callable[[Progress], None]]":
    from rich import progress as bars
    from rich.console import Console

    columns = bars.SpinnerColumn(), bars.BarColumn(), "{task.description}"
    with bars.Progress(*columns, console=Console(stderr=True), transient=True) as bar:
        task = bar.add_task("Starting", total=None)
        yield lambda now: bar.update(task, completed=now.done, total=now.total, description=_in_words(now))


@contextmanager
def _lines() -> "Iterator[Callable[[Progress], None]]":
    said_at = time.monotonic()

    def show(progress: "Progress") -> None:
        nonlocal said_at
        if progress.done < progress.total and time.monotonic() - said_at >= _SECONDS_BETWEEN_LINES:
            said_at = time.monotonic()
            say(_in_words(progress))

    yield show


def tell_failures(failures: "Sequence[Result]") -> None:
    from scenes.experiments.tables import failures_in_words

    texts = failures_in_words(failures)
    told = max(_MOST_FAILURES_TOLD, len({run.get("brain") for run in failures}))
    for text in texts[:told]:
        say(f"Failed: {text}")
    if texts[told:]:
        say("Runs failed in other ways too. --json and --out list them all.")
