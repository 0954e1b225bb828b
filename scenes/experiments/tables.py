"""Tables of results: as CSV, and as the cells that both the terminal and the report show."""

import csv
import io
from collections.abc import Mapping, Sequence

from scenes.experiments.jobs import ERROR
from scenes.experiments.meanings import TIMES
from scenes.experiments.statistics import brief
from scenes.experiments.verdicts import SAME, Difference, Entrant
from scenes.results import Result
from scenes.spreadsheets import inert
from world.parameters import show

Table = list[list[str]]
"""The first row is the heading."""


def as_csv(rows: Sequence[Mapping[str, object]]) -> str:
    columns = list(dict.fromkeys(key for layout in dict.fromkeys(map(tuple, rows)) for key in layout))
    text = io.StringIO()
    writer = csv.writer(text)
    writer.writerow(map(_csv_cell, columns))
    writer.writerows([_csv_cell(row.get(column)) for column in columns] for row in rows)
    return text.getvalue()


def _csv_cell(value: object) -> object:
    if isinstance(value, str):
        return inert(value)
    if isinstance(value, tuple):
        return value[0] if len(value) == 1 else list(value)
    return show(value) if isinstance(value, bool) else value


def means_table(entrants: Sequence[Entrant]) -> Table:
    """A column for each brain."""
    rows = [["", *(entrant.brain for entrant in entrants)], ["outcomes", *map(_outcomes, entrants)]]
    rows += [[measure, *(_mean(entrant, measure) for entrant in entrants)] for measure in entrants[0].values]
    if any(entrant.cpu_seconds for entrant in entrants):
        step = "an action" if entrants[0].scenes[0].abstract else "a tick"
        costs = (entrant.cpu_seconds_a_tick for entrant in entrants)
        rows.append(
            [f"CPU µs {step}", *(brief(float(f"{cost * 1e6:.3g}")) if cost else "–" for cost in costs)]
        )
    return rows


def _outcomes(entrant: Entrant) -> str:
    return ", ".join(f"{count} {outcome}" for outcome, count in entrant.outcomes.items())


def _mean(entrant: Entrant, measure: str) -> str:
    """If some runs have no value, it says how many do."""
    estimate = entrant.estimates[measure]
    partial = 0 < estimate.n < len(entrant.runs) or (measure in TIMES and not estimate.n)
    return f"{estimate} ({estimate.n} of {len(entrant.runs)})" if partial else str(estimate)


def by_pair(differences: Sequence[Difference], map_name: str | None) -> dict[str, list[Difference]]:
    """Those on one map, under a title for each pair of brains."""
    pairs: dict[str, list[Difference]] = {}
    for difference in differences:
        if difference.map == map_name:
            pairs.setdefault(f"{difference.second} minus {difference.first}", []).append(difference)
    return pairs


def differences_table(title: str, differences: Sequence[Difference]) -> Table:
    rows = [[each.measure, str(each.estimate), each.verdict] for each in differences]
    return [["measure", title, "verdict"], *rows]


def in_plain_words(differences: Sequence[Difference]) -> str:
    """What one pair of brains comes to."""
    first, second = differences[0].first, differences[0].second
    clauses = [
        f"{brain} is better on {_listed(won)}"
        for brain in (second, first)
        if (won := [_with_caveat(each.measure, differences) for each in differences if each.better == brain])
    ]
    if clauses:
        return f"{second} against {first}: {'; '.join(clauses)}."
    if differing := [each.measure for each in differences if each.found]:
        return f"{second} and {first} differ in {_listed(differing)}, but neither is shown to be better."
    if all(each.verdict == SAME for each in differences):
        return f"{second} and {first} did exactly the same on every seed."
    return f"The data cannot tell {second} from {first}."


def _with_caveat(measure: str, differences: Sequence[Difference]) -> str:
    """A brain that seldom arrives can have the better time, since its failures have none."""
    unequal = any(each.measure in ("success", "finished") and each.estimate.mean for each in differences)
    return f"{measure} (only counting runs that both completed)" if unequal and measure in TIMES else measure


def _listed(words: Sequence[str]) -> str:
    return " and ".join(filter(None, [", ".join(words[:-1]), words[-1]]))


def failure_in_words(failure: Result) -> str:
    brain = ",".join(str(failure[key]) for key in ("brain", "settings") if failure.get(key))
    place = f" on {failure['map']}" if failure["map"] else ""
    return f"{brain}{place}, seed {failure['seed']}: {failure[ERROR]}"
