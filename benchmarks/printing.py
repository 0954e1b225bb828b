"""Choosing the parts of a benchmark, and printing its figures as Markdown tables."""

import argparse
from collections import Counter
from collections.abc import Collection, Iterable, Sequence
from statistics import stdev


def parse_with_parts(parser: argparse.ArgumentParser, parts: Collection[str]) -> argparse.Namespace:
    """Its `parts` are those that were named, or else all, in their own order."""
    parser.add_argument("parts", nargs="*", metavar="PART", help=f"any of {', '.join(parts)}; all by default")
    options = parser.parse_args()
    if strange := set(options.parts) - set(parts):
        parser.error(f"unknown part {min(strange)!r}; choose from {', '.join(parts)}")
    options.parts = [name for name in parts if name in options.parts or not options.parts]
    return options


def row(*cells: object) -> None:
    print(f"| {' | '.join(map(str, cells))} |", flush=True)


def heading(*cells: object, words: int = 1) -> None:
    """The first columns hold `words`, and the others figures."""
    print()
    row(*cells)
    row(*["---"] * words, *["--:"] * (len(cells) - words))


def heading_of_reports() -> None:
    heading("Case", "Measured", "Ratio", "Target")


def report(case: str, figure: str, ratio: str = "", target: str = "", met: bool = True) -> None:
    row(case, figure, ratio, target + ("" if met else " (MISSED)"))


def margin(samples: Sequence[float]) -> float:
    """Half the width of the 95% interval of their mean."""
    return 1.96 * stdev(samples) / len(samples) ** 0.5


def tally(outcomes: Iterable[object]) -> str:
    return ", ".join(f"{count} {outcome}" for outcome, count in Counter(outcomes).items())
