"""The sections that the reports of comparisons and tunings share."""

from collections.abc import Sequence

import numpy as np

from scenes.experiments.commands import replay_command
from scenes.experiments.jobs import ERROR
from scenes.experiments.meanings import TIMES, meaning, time_of_a_tick
from scenes.experiments.report import plots
from scenes.experiments.report.markup import Html, figure, section, table, tag
from scenes.experiments.report.replays import Replay, headline, notable, replay
from scenes.experiments.statistics import brief
from scenes.experiments.tables import failure_in_words
from scenes.experiments.verdicts import Entrant
from scenes.meaning import HIGHER, LOWER
from scenes.results import Result
from world.arrays import Floats
from world.percepts import TICK

_WAYS = {HIGHER: "Higher is better.", LOWER: "Lower is better."}
_MOST_BRAINS_DRAWN = 6
_MOST_MAPS_DRAWN = 4
_MOST_FAILURES = 200


def distributions(entrants: Sequence[Entrant]) -> Html:
    figures = []
    for measure in entrants[0].values:
        better, about = meaning(measure, entrants[0].scenes[0])
        caption = f"{about}. {_WAYS.get(better, '')}" if about else ""
        figures.append(figure(plots.distribution(entrants, measure), measure, caption))
    return tag("div", *figures, kind="grid")


def journeys(by_map: Sequence[Sequence[Entrant]]) -> Html:
    """Progress over time and the paths, for the first few maps. Each entrant is on one map."""
    charts, paths = [], []
    for entrants in by_map[:_MOST_MAPS_DRAWN]:
        entrants, place = entrants[:_MOST_BRAINS_DRAWN], f" on {entrants[0].map}" if entrants[0].map else ""
        picks = {} if entrants[0].scenes[0].abstract else notable(entrants[0])
        if picks and (len(by_map) > 1 or len(entrants[0].runs) < len(picks)):
            picks = {"median": picks["median"]}
        curves: dict[str, list[Floats]] = {entrant.brain: [] for entrant in entrants}
        for rank, number in picks.items():
            figures = []
            for entrant in entrants:
                if ERROR not in (run := entrant.runs[number]):
                    again = replay(entrant.scenes[0], run)
                    figures.append(figure(again.picture, entrant.brain, _journey(run, again)))
                    curves[entrant.brain].append(again.coverage)
            title = f"Where {entrants[0].brain} had its {rank} run{place}"
            paths += [tag("h3", title), tag("div", *figures, kind="row")]
        if picks and not entrants[0].scenes[0].game:
            chart = plots.over_time(curves, "seconds", "share of the floor sensed")
            charts.append(
                figure(chart, f"Coverage over time{place}", "A line for each run that is drawn below.")
            )
        charts += [_endings(entrants, measure, place) for measure in TIMES if measure in entrants[0].values]
    parts = [section("Over time", "", tag("div", *charts, kind="row"))] if charts else []
    if paths:
        lead = (
            "The same worlds for all, side by side. A path starts at the ring; a planner's map lies over it."
        )
        parts.append(section("Paths", lead, *paths))
    return tag("div", *parts)


def _journey(run: Result, again: Replay) -> str:
    seconds = float(run["ticks"] or 0) * TICK
    cut = f"; the first {again.seconds:.0f} s are drawn" if again.seconds < seconds else ""
    return f"Seed {run['seed']}: {run['distance']:.0f} m in {seconds:.0f} s, {run['outcome']}{cut}"


def _endings(entrants: Sequence[Entrant], measure: str, place: str) -> Html:
    scene, lines = entrants[0].scenes[0], {}
    last = max(int(run["ticks"] or 0) for entrant in entrants for run in entrant.runs) * time_of_a_tick(scene)
    for entrant in entrants:
        times = np.sort(entrant.values[measure][~np.isnan(entrant.values[measure])])
        counts = np.r_[0 : len(times) + 1, len(times)]
        lines[entrant.brain] = [np.column_stack([np.r_[0, times, last], counts / len(entrant.runs)])]
    chart = plots.over_time(
        lines, "actions" if scene.abstract else "seconds", "share of all runs", steps=True
    )
    what = "have reached the goal" if TIMES[measure] == "goal" else "have finished"
    return figure(chart, f"Runs that {what}{place}", "A line stops short of 1 if some never do.")


def commands(entrants: Sequence[Entrant]) -> Html:
    """Each entrant is on one map."""
    rows = [["brain", "run", "by", "command"]]
    for entrant in entrants:
        command, measure = replay_command(entrant.scenes[0]), headline(entrant) or ""
        for rank, number in notable(entrant).items():
            run, value = entrant.runs[number], entrant.values[measure][0, number]
            result = str(run["outcome"]) if np.isnan(value) else f"{measure} {brief(value)}"
            again = f"{command} --seed {run['seed']}" if command else f"scenes.watch(scene, {run['seed']})"
            rows.append([entrant.brain, rank, result, again])
    lead = "Each command makes that very run again, in the folder where this study was started."
    return section("See for yourself", lead, tag("div", table(rows), kind="commands"))


def failures(failed: Sequence[Result]) -> Html:
    if not failed:
        return Html()
    lead = f"{len(failed):,} runs could not be made. They count against success rates, and are in no mean."
    lines = (tag("li", failure_in_words(failure)) for failure in failed[:_MOST_FAILURES])
    return section("Failed runs", lead, tag("ul", *lines, kind="caution"))
