"""Measure the players of the token maze, without a body.

A score is given as a ratio of means: the player's over that of `random`, which plays five times as many
seeds. A ± gives the 95% interval. The eight contest mazes are not part of the project, so the part `contest`
needs `--mazes`.
"""

import argparse
import math
import time
from dataclasses import dataclass
from pathlib import Path
from statistics import fmean, geometric_mean, median, variance

from matplotlib.figure import Figure
from scipy.stats import binomtest

from benchmarks.printing import heading, parse_with_parts, row
from benchmarks.timing import plain_tick
from planners.twisty import TWISTY_PLANNERS, TwistyPlanner
from world.core.rng import stream_seed
from world.formats.twisty import read_maze
from world.parameters import Settings
from world.twisty.families import FAMILIES
from world.twisty.game import TwistyGame, start_twisty
from world.twisty.maze import Maze, map_exact

SCORING_TOKENS = (0, 1, 3, 11)
MAPPING_TOKENS = (1, 2, 4, 8, 18)
AMPLE_TURNS = 20_000
CHECK_EVERY = 50


@dataclass(frozen=True)
class Scores:
    """A player's score for each seed, and its mean CPU seconds a turn."""

    each: list[float]
    turn_seconds: float

    def over(self, other: "Scores") -> tuple[float, float]:
        """The ratio of the means, and the variance of its logarithm."""
        spread = sum(variance(side) / len(side) / fmean(side) ** 2 for side in (self.each, other.each))
        return fmean(self.each) / fmean(other.each), spread


def interval(ratio: float, spread: float, digits: int = 2) -> str:
    return f"{ratio:.{digits}f} ± {1.96 * ratio * math.sqrt(spread):.{digits}f}"


def _tokens(count: int) -> str:
    return "1 token" if count == 1 else f"{count} tokens"


def generated(family: str, rooms: int, turns: int) -> Settings:
    return Settings({"maze.family": family, "maze.rooms": rooms, "maze.turns": turns})


def begin(name: str, settings: Settings, seed: int, maze: Maze | None) -> tuple[TwistyGame, TwistyPlanner]:
    game = start_twisty(settings, seed, maze)
    return game, TWISTY_PLANNERS[name].build(game.rules, settings, stream_seed(seed, "brain"))


def play(name: str, settings: Settings, tokens: int, seeds: int, maze: Maze | None = None) -> Scores:
    scores, turns, seconds = [], 0, 0.0
    for seed in range(seeds):
        game, player = begin(name, settings | {"tokens.count": tokens}, seed, maze)
        began = time.process_time()
        while not game.outcome:
            game.act(player.decide(game.percept))
        seconds += time.process_time() - began
        turns += game.actions
        scores.append(game.score)
    return Scores(scores, seconds / turns)


def geometric_means(table: list[list[tuple[float, float]]]) -> list[str]:
    """The geometric mean of each column of ratios, with its interval. Cells are as `Scores.over` gives."""
    return [
        interval(geometric_mean(ratios), sum(spreads) / len(table) ** 2, digits=3)
        for ratios, spreads in (zip(*column, strict=True) for column in zip(*table, strict=True))
    ]


def contest(options: argparse.Namespace) -> None:
    """The cartographer's mean score over `random`'s, and what a turn costs in ticks of plain pymunk."""
    paths = sorted(options.mazes.glob("*.maze")) if options.mazes else []
    if not paths:
        print("\nThe contest needs --mazes, a folder of .maze files.")
        return
    tick, seeds = plain_tick(), options.seeds or 200
    heading(
        "Maze", "Rooms", "Turns", "`random`", *(_tokens(count) for count in SCORING_TOKENS), "Slowest turn"
    )
    table = []
    for path in paths:
        maze = read_maze(path)
        base = play("random", Settings(), 0, 5 * seeds, maze)
        runs = [play("cartographer", Settings(), tokens, seeds, maze) for tokens in SCORING_TOKENS]
        table.append([run.over(base) for run in runs])
        seconds = max(run.turn_seconds for run in runs)
        row(
            *(path.stem, len(maze.exits), maze.turns, f"{fmean(base.each):.0f}"),
            *(interval(*cell) for cell in table[-1]),
            f"{seconds * 1e6:.0f} µs, {seconds / tick:.1f} ticks",
        )
    row("geometric mean", "", "", "", *geometric_means(table), "")
    if len(table) > 1:  # one maze can carry the mean
        table.remove(max(table, key=lambda cells: cells[-1]))
        row("the same, without the best maze", "", "", "", *geometric_means(table), "")


def families(options: argparse.Namespace) -> None:
    """The mean score over `random`'s in generated mazes of 20 rooms."""
    seeds = options.seeds or 100
    heading("Family", "Turns", "`greedy`, 3 tokens", *(_tokens(count) for count in SCORING_TOKENS))
    for family in FAMILIES:
        for turns in (40, 200):
            settings = generated(family, 20, turns)
            base = play("random", settings, 0, 5 * seeds)
            runs = [play("cartographer", settings, tokens, seeds) for tokens in SCORING_TOKENS]
            row(
                family,
                turns,
                *(interval(*run.over(base)) for run in [play("greedy", settings, 3, seeds), *runs]),
            )


def turns_to_map(family: str, tokens: int, seed: int) -> float:
    """The turns until the believed map is first found to be exact, or infinity."""
    game, player = begin(
        "cartographer", generated(family, 20, AMPLE_TURNS) | {"tokens.count": tokens}, seed, None
    )
    while not game.outcome:
        game.act(player.decide(game.percept))
        if game.actions % CHECK_EVERY == 0 and map_exact(game.maze, player.believed_map()):
            return game.actions
    return math.inf


def mapping(options: argparse.Namespace) -> None:
    """The median turns until a 20-room maze is mapped exactly. Most seeds go to the case of one token."""
    seeds = options.seeds or 40
    heading("Family", "Exact with 1 token", "Slowest", *(_tokens(count) for count in MAPPING_TOKENS))
    figure = Figure(figsize=(6, 3.8), layout="constrained")
    axes = figure.add_subplot(xscale="log", yscale="log", xlabel="tokens", ylabel="turns (median)")
    for family in FAMILIES:
        turns = [
            [turns_to_map(family, tokens, seed) for seed in range(seeds if tokens == 1 else seeds // 4 + 1)]
            for tokens in MAPPING_TOKENS
        ]
        exact = sum(map(math.isfinite, turns[0]))
        least = binomtest(exact, seeds).proportion_ci().low
        medians = [median(column) for column in turns]
        row(family, f"{exact} of {seeds} (≥ {least:.0%})", *(f"{n:,.0f}" for n in [max(turns[0]), *medians]))
        axes.plot(MAPPING_TOKENS, medians, marker="o", label=family)
    for axis, ticks in ((axes.xaxis, MAPPING_TOKENS), (axes.yaxis, (200, 500, 1000, 2000, 5000))):
        axis.set_ticks(ticks, [f"{tick:,}" for tick in ticks])
    axes.minorticks_off()
    axes.grid(alpha=0.3)
    axes.set_title("Turns to map 20 rooms exactly")
    axes.legend(frameon=False)
    if options.plot:
        figure.savefig(options.plot, dpi=100)


def scale(options: argparse.Namespace) -> None:
    """The CPU time of a turn, with 3 tokens and 10 turns a room."""
    seeds = options.seeds or 2
    heading("Family", "100 rooms", "1,000 rooms", "Ratio")
    for family in FAMILIES:
        small, large = (
            play("cartographer", generated(family, n, 0), 3, seeds).turn_seconds for n in (100, 1000)
        )
        row(family, f"{small * 1e6:.0f} µs", f"{large * 1e6:.0f} µs", f"{large / small:.1f}")


def main() -> None:
    parts = {part.__name__: part for part in (contest, families, mapping, scale)}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--mazes", type=Path, help="the folder of the contest's mazes")
    parser.add_argument("--seeds", type=int, help="seeds for each figure, instead of each part's own number")
    parser.add_argument("--plot", type=Path, help="where to save the plot of turns against tokens")
    options = parse_with_parts(parser, parts)
    play("cartographer", Settings(), 1, seeds=1)  # Loads the kernels.
    for name in options.parts:
        parts[name](options)


if __name__ == "__main__":
    main()
