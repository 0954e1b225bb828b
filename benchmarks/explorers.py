"""Measure the explorers of the tile world, without a body.

Seeds start at 0, and `explorer` was fitted on seeds from 1000. Times are CPU times, and include the game and
all idle work. A ± gives the 95% interval of a paired difference, in percentage points.
"""

import argparse
import itertools
import time
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass
from statistics import fmean

from scipy import ndimage

from benchmarks.plain_gunnar import PlainGunnar
from benchmarks.printing import heading, margin, parse_with_parts, row
from planners.explorer import TILE_PLANNERS, TilePlanner
from world.parameters import Settings, Value
from world.tiles.board import generate_board
from world.tiles.game import TileGame
from world.tiles.moves import Costs

Chosen = Mapping[str, Value]

LARGE: Chosen = {"tiles.width": 600, "tiles.height": 520}
RULES: dict[str, tuple[str, Chosen]] = {
    "`nearest`": ("nearest", {}),
    "right-rule": ("gunnar", {"explore.priorities": False}),
    "priorities": ("gunnar", {"explore.right_rule": False}),
    "both (`gunnar`)": ("gunnar", {}),
    "`explorer`": ("explorer", {}),
}


@dataclass(frozen=True)
class Outcome:
    """The totals of one game."""

    actions: int
    score: float
    cost: float
    """All that was paid for actions."""
    items_missed: int
    seconds: float
    """CPU time of the whole run, without making the board."""


def play(
    name: str,
    chosen: Chosen,
    seed: int,
    wait: Callable[[TilePlanner], None] = lambda planner: planner.idle(lambda: False),
) -> Outcome:
    """One game. Unless told otherwise, the planner gets all the idle time it wants after each action."""
    settings = Settings(chosen)
    board, costs = generate_board(settings, seed), Costs.of(settings)
    began = time.process_time()
    game = TileGame(board, costs)
    planner = PlainGunnar(costs) if name == "plain" else TILE_PLANNERS[name].build(settings)
    while not game.stopped:
        game.act(planner.decide(game.percept))
        if isinstance(planner, TilePlanner):
            wait(planner)
    seconds = time.process_time() - began
    regions, _ = ndimage.label(~board.walls)
    missed = int(game.items[regions == regions[board.start]].sum())
    rewards = game.items_grabbed * costs.item_reward + game.stopped_at_home * costs.home_reward
    return Outcome(game.actions, game.score, rewards - game.score, missed, seconds)


def play_without_waits(name: str, chosen: Chosen, seeds: int) -> list[Outcome]:
    """Games with no idle time, which are quicker and have the same actions."""
    return [play(name, chosen, seed, wait=lambda _: None) for seed in range(seeds)]


def change(values: Iterable[float], baselines: list[float]) -> str:
    """The mean paired difference as a share of the baseline, with its 95% confidence interval."""
    shares = [100 * (value - base) / fmean(baselines) for value, base in zip(values, baselines, strict=True)]
    return f"{fmean(shares):+.1f}% ± {margin(shares):.1f}"


def microseconds_an_action(outcomes: list[Outcome]) -> float:
    return 1e6 * sum(outcome.seconds for outcome in outcomes) / sum(outcome.actions for outcome in outcomes)


def actions() -> None:
    """How many actions each planner needs in default worlds."""
    heading("200 worlds", "Actions", "Against `nearest`", "Score", "Reachable items missed", "CPU s a run")
    baseline: list[float] = []
    for name in ("nearest", "gunnar", "explorer"):
        runs = [play(name, {}, seed) for seed in range(200)]
        counts: list[float] = [run.actions for run in runs]
        row(
            f"`{name}`",
            f"{fmean(counts):,.0f}",
            change(counts, baseline) if baseline else "",
            f"{fmean(run.score for run in runs):,.0f}",
            sum(run.items_missed for run in runs),
            f"{fmean(run.seconds for run in runs):.2f}",
        )
        baseline = baseline or counts


def compare_costs(key: str, values: Iterable[float], seeds: int) -> None:
    """What `nearest` pays for its actions, and how much more the others pay, as one parameter varies."""
    heading(f"`{key}`", *RULES)
    for value in values:
        baseline, *others = (
            [run.cost for run in play_without_waits(name, {**chosen, key: value}, seeds)]
            for name, chosen in RULES.values()
        )
        row(f"{value:g}", f"{fmean(baseline):,.0f}", *(change(other, baseline) for other in others))


def rules() -> None:
    """Whether the rules of `gunnar` pay, by the cost of a turn."""
    compare_costs("cost.turn", (0.0, 0.25, 0.5, 1.0, 2.0, 4.0), seeds=30)


def walls() -> None:
    """Whether the rules of `gunnar` pay, by the share of walls."""
    compare_costs("tiles.walls", (0.0, 0.1, 0.2, 0.4), seeds=20)


def speed() -> None:
    """`gunnar` against the reference implementation, which takes the same actions."""
    heading("CPU s a run, 2 worlds", "Plain Python", "`gunnar`", "Ratio")
    plain, ours = ([play(name, {}, seed) for seed in range(2)] for name in ("plain", "gunnar"))
    assert [run.actions for run in plain] == [run.actions for run in ours]
    slow, fast = (fmean(run.seconds for run in runs) for runs in (plain, ours))
    row("60×52", f"{slow:.1f}", f"{fast:.3f}", f"{slow / fast:.0f}×")


def scale() -> None:
    """The time of an action in a default world, and in one with 100 times the area."""
    heading("µs an action", "60×52, 20 worlds", "600×520, 1 world", "Ratio")
    for name in TILE_PLANNERS:
        small = microseconds_an_action([play(name, {}, seed) for seed in range(20)])
        large = microseconds_an_action([play(name, LARGE, 0)])
        row(f"`{name}`", f"{small:.1f}", f"{large:.1f}", f"{large / small:.2f}")


class CountedSet(set[int]):
    """Passable tiles that count look-ups. A search makes one for each pose that it expands."""

    lookups = 0

    def __contains__(self, tile: object) -> bool:
        self.lookups += 1
        return super().__contains__(tile)


def poses_searched(name: str, chosen: Chosen, seed: int) -> int:
    counted = CountedSet()

    def wait(planner: TilePlanner) -> None:
        if planner.tile_map.passable is not counted:
            counted.update(planner.tile_map.passable)
            planner.tile_map.passable = counted
        before = counted.lookups
        planner.idle(lambda: False)
        counted.lookups = before

    play(name, chosen, seed, wait)
    return counted.lookups


def pruning() -> None:
    """How much search pruning saves, and what it costs."""
    heading("10 worlds", "Poses searched, off", "On", "Saved", "µs an action, off", "On, with idle work")
    for wall_share, name in itertools.product((0.3, 0.4), ("gunnar", "nearest")):
        cases = [{"tiles.walls": wall_share, "explore.pruning": on} for on in (False, True)]
        off, on = (fmean(poses_searched(name, case, seed) for seed in range(10)) for case in cases)
        times = (microseconds_an_action([play(name, case, seed) for seed in range(10)]) for case in cases)
        label = f"`{name}`, walls {wall_share}"
        row(label, f"{off:,.0f}", f"{on:,.0f}", f"{1 - on / off:.0%}", *(f"{each:.1f}" for each in times))


def main() -> None:
    parts = {part.__name__: part for part in (actions, rules, walls, speed, scale, pruning)}
    for name in parse_with_parts(argparse.ArgumentParser(description=__doc__), parts).parts:
        parts[name]()


if __name__ == "__main__":
    main()
