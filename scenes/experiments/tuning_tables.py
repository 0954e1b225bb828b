"""What a tuning found, as the cells that both the terminal and the report show."""

import numpy as np

from scenes.experiments.commands import typed
from scenes.experiments.search.insight import curve
from scenes.experiments.statistics import brief
from scenes.experiments.tables import Table, means_table
from scenes.experiments.tuning import Tuning

_MOST_ON_FRONT = 8
_METHOD_NAMES = {"evolve": "differential evolution", "grid": "a grid", "sobol": "a Sobol sequence"}


def method_in_words(tuning: Tuning) -> str:
    plan = tuning.plan
    finals = f", the best few on {seeds_in_words(plan.playoff)}" if plan.playoff != plan.training else ""
    return (
        f"{len(tuning.candidates):,} settings from {_METHOD_NAMES[plan.method]} were tried on "
        f"{seeds_in_words(plan.training)}{finals}. That and the fresh seeds took {len(tuning.runs):,} runs."
    )


def seeds_in_words(seeds: range) -> str:
    return f"seeds {seeds[0]} to {seeds[-1]}" if len(seeds) > 1 else f"seed {seeds[0]}"


def cautions(tuning: Tuning) -> list[str]:
    lines = [f"On the fresh seeds the best settings break the constraint {text}." for text in tuning.unmet]
    if tuning.winner.excess:
        lines.insert(0, "No settings kept the constraints with no failed run. These came nearest.")
    if tuning.holdout.differences[0].better == tuning.holdout.before.brain:
        if broken := tuning.aims.unmet(tuning.holdout.before):
            lines.append(f"The starting settings do better on the objective, but break {', '.join(broken)}.")
        else:
            lines.append("The starting settings are better than the best that were found: keep them.")
    return lines


def settings_table(tuning: Tuning) -> Table:
    rows = [["parameter", "start", "best", "tried", "importance"]]
    for axis, start, best in zip(tuning.space.axes, tuning.space.current, tuning.winner.levels, strict=True):
        tried = ", ".join(map(typed, axis.levels)) or f"{axis.low:g} to {axis.high:g}"
        share = f"{tuning.importance[axis.name]:z.0%}" if tuning.importance else "–"
        rows.append([axis.name, typed(start), typed(best), f"{tried} {axis.parameter.unit}".strip(), share])
    return rows


def holdout_table(tuning: Tuning) -> Table:
    holdout = tuning.holdout
    more = [
        ["difference", ""],
        ["", ""],
        *([str(each.estimate), each.verdict] for each in holdout.differences),
    ]
    return [row + own for row, own in zip(means_table([holdout.before, holdout.after]), more, strict=True)]


def curve_table(tuning: Tuning, place: int) -> Table:
    """Of a grid."""
    points = curve(tuning.candidates, place).items()
    return [
        [tuning.space.axes[place].name, "objective"],
        *([typed(level), str(mean)] for level, mean in points),
    ]


def front_table(tuning: Tuning) -> Table:
    """A few candidates from end to end of the front."""
    rows = [[*tuning.aims.tradeoff, *(axis.name for axis in tuning.space.axes)]]
    places = np.linspace(0, len(tuning.front) - 1, min(len(tuning.front), _MOST_ON_FRONT))
    for candidate in (tuning.front[round(place)] for place in places.tolist()):
        means = [brief(candidate.means[measure]) for measure in tuning.aims.tradeoff]
        rows.append([*means, *map(typed, candidate.levels)])
    return rows
