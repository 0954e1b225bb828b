"""Choosing the parts of a benchmark, and printing its figures as Markdown tables."""

import argparse
from collections import Counter
from collections.abc import Collection, Iterable, Sequence
from statistics import stdev


def parse_with_parts(parser: argparse.ArgumentParser, parts: Collection[str]) -> argparse.Namespace:
    """Parse the command line. The result's `parts` are those named, or else all, in the order of `parts`."""
    parser.add_argument("parts", nargs="*", metavar="PART", help=f"any of {', '.join(parts)}; all by default")
    options = parser.parse_args()
    if unknown := set(options.parts) - set(parts):
        parser.error(f"unknown part {min(unknown)!r}; choose from {', '.join(parts)}")
    options.parts = [name for name in parts if name in options.parts or not options.parts]
    return options


def row(*cells: object) -> None:
    print(f"| {' | '.join(map(str, cells))} |", flush=True)


def heading(*cells: object, words: int = 1) -> None:
    """Start a table whose first `words` columns are aligned left, and the rest right."""
    print()
    row(*cells)
    row(*["---"] * words, *["--:"] * (len(cells) - words))


def heading_of_reports() -> None:
    """Start a table whose rows `report` prints."""
    heading("Case", "Measured", "Compared")


def report(case: str, figure: str, comparison: str = "") -> None:
    row(case, figure, comparison)


def margin(samples: Sequence[float]) -> float:
    """Half the width of the 95% interval of the samples' mean, by the normal approximation."""
    return 1.96 * stdev(samples) / len(samples) ** 0.5


def tally(outcomes: Iterable[object]) -> str:
    """Count the outcomes, as in "9 goal, 1 timeout"."""
    return ", ".join(f"{count} {outcome}" for outcome, count in Counter(outcomes).items())
