"""Measure look-ahead: its exactness, its returns, its tables and its speed.

A return is the mean over 1,000 games on seeds from 0, with its 95% interval. A game runs until the discount
has fallen to 0.0001. The published optima come from the SARSOP, ZMDP, lambda_discrepancy and
Tighter_Informed_Bound repositories, and those marked "computed" are point-based lower bounds. The public
models are not part of the project, so the parts that use them need `--models`.
"""

import argparse
import math
import sys
import tempfile
from collections.abc import Callable, Sequence
from functools import cache, partial
from pathlib import Path
from statistics import fmean

import numpy as np

from benchmarks.plain_lookahead import PlainLookahead, random_model
from benchmarks.printing import heading, margin, parse_with_parts, row
from benchmarks.timing import animats, measure, plain_tick, seconds
from planners.lookahead.belief_update import BeliefUpdater
from planners.lookahead.planner import BeliefPlanner, LookaheadPlanner, RandomBeliefPlanner
from planners.lookahead.precalculation import precalculate
from planners.lookahead.search import Lookahead
from planners.lookahead.table import PolicyTable
from scenes.precalculation.rollouts import audit, reached_beliefs
from scenes.scene_file import load_scene
from world.beliefs.game import BeliefGame
from world.beliefs.hunt import hunt_of
from world.beliefs.model import Model
from world.formats.models import read_model

GAMES = 1000
KNOWN = {
    "tiger.95": (10, "19.371, published"),
    "three_state": (10, "20.827, published"),
    "shuttle.95": (8, "32.890, published"),
    "hallway": (2, "1.000 to 1.206, published"),
    "1d": (10, "1.260, computed"),
    "parr95.95": (20, "7.201, computed"),
    "4x3.95": (5, "1.890, computed"),
    "network": (5, "293.19, computed"),
}
"""For each public model, the depth to play it at, and its optimum."""
HUNTS = {name: load_scene(name).settings for name in ("hunt", "hunt-large")}


def interval(samples: Sequence[float]) -> str:
    half = margin(samples)
    decimals = 3 if half < 0.1 else 1
    return f"{fmean(samples):.{decimals}f} ± {half:.{decimals}f}"


def play(model: Model, build: Callable[[int], BeliefPlanner]) -> list[BeliefGame]:
    """Play each seed until the game ends or the discount has fallen to 0.0001."""
    games = [BeliefGame(model, seed) for seed in range(GAMES)]
    for seed, game in enumerate(games):
        planner = build(seed)
        while not game.outcome and game.actions < math.log(1e-4, model.discount):
            game.act(planner.decide(game.percept))
    return games


def lookahead_builder(
    model: Model, depth: int, table: PolicyTable | None = None
) -> Callable[[int], BeliefPlanner]:
    return lambda _: LookaheadPlanner(model, depth, table)


@cache
def large_table() -> PolicyTable:
    return precalculate(hunt_of(HUNTS["hunt-large"]).model, 4, 2)


def exactness(folder: Path) -> None:
    """The search's values against plain recursion, and against the tiger's published optimum."""
    heading("Case", "Measured", "Expected")
    worst = 0.0
    for model in map(random_model, range(200)):
        start = model.start, model.start_belief, 4
        errors = Lookahead(model).search(*start).action_values - PlainLookahead(model).action_values(*start)
        worst = max(worst, *abs(errors))
    row("largest difference from plain recursion, 200 random models at depth 4", f"{worst:.1g}", "0")
    tiger = read_model(folder / "tiger.95.POMDP")
    for depth in (300, 3000):
        search = partial(Lookahead(tiger).search, tiger.start, tiger.start_belief, depth)
        row(
            f"tiger at depth {depth}",
            f"{search().value:.6f} in {1e3 * seconds(search):.1f} ms",
            "19.371, published",
        )


def returns(folder: Path) -> None:
    """The returns in the public models, beside their optima."""
    heading("Model", "Depth", "Return", "Optimum")
    for name, (depth, optimum) in KNOWN.items():
        model = read_model(folder / f"{name}.POMDP")
        games = play(model, lookahead_builder(model, depth))
        row(name, depth, interval([game.score for game in games]), optimum)


def depths(_: Path) -> None:
    """The returns in the hunt at each depth."""
    heading("Scene", "Planner", "Return", "Turns", "Most turns")
    for name, settings in HUNTS.items():
        model = hunt_of(settings).model
        builders = {f"depth {depth}": lookahead_builder(model, depth) for depth in range(1, 5)}
        for label, build in ({"`random`": partial(RandomBeliefPlanner, model)} | builders).items():
            games = play(model, build)
            turns = [game.actions for game in games]
            row(
                f"`{name}`",
                label,
                interval([game.score for game in games]),
                f"{fmean(turns):.1f}",
                max(turns),
            )


def tables(folder: Path) -> None:
    """Tables against full search at depth 4, over 2,000 decisions and 1,000 games."""
    heading("Model", "Granularity", "Rules", "From rules", "Agreement", "Loss a decision", "Return")
    tiger, small, large = (
        read_model(folder / "tiger.95.POMDP"),
        *(hunt_of(each).model for each in HUNTS.values()),
    )
    cases = [("tiger", precalculate(tiger, 4, granularity)) for granularity in (2, 8, 32)]
    cases += [("`hunt`", precalculate(small, 4, 2)), ("`hunt-large`", large_table())]
    reached = reached_beliefs(large, 4, 10_000)
    cases += [("`hunt-large`, `--reached 10000`", precalculate(large, 4, 2, reached=reached))]
    for name, table in cases:
        found = audit(table, 2000)
        assert found
        shares = f"{found.from_table:.0%}", f"{found.agreement:.1%}", f"{found.mean_loss:.2f}"
        scores = [game.score for game in play(table.model, lookahead_builder(table.model, 4, table))]
        row(name, table.granularity, f"{table.rule_count:,}", *shares, interval(scores))


def speed(_: Path) -> None:
    """The time to precalculate a table, and to decide with and without it."""
    heading("`hunt-large`, depth 4, granularity 2", "Measured", "Ratio")
    table = large_table()
    model, plain = table.model, PlainLookahead(table.model)
    nodes = [(visible, belief) for visible, rules in enumerate(table.rules) for belief in rules.beliefs]
    sample = [nodes[index] for index in np.random.default_rng(0).choice(len(nodes), 100, replace=False)]
    for visible, actions in enumerate(model.legal):
        for action in actions:
            plain.effects(visible, action)
    slow = fmean(seconds(partial(plain.value, *node, 4)) for node in sample) * len(nodes)
    fast = seconds(lambda: precalculate(model, 4, 2))
    command = ["-m", "scenes", "precalculate", "hunt-large", "--depth=4", "--granularity=2"]
    whole = measure([sys.executable, *command], repeats=1).cpu_seconds
    row(f"plain recursion at {len(nodes):,} nodes, from a sample of 100", f"{slow:.0f} s", "")
    row("precalculating them", f"{fast:.1f} s", f"{slow / fast:.0f}× faster")
    row(
        "the whole command, with start-up, file and audit",
        f"{whole:.1f} s",
        f"{slow / whole:.0f}× faster",
    )

    tick, lookahead, updater = 1e6 * plain_tick(), Lookahead(model, table), BeliefUpdater(model)
    full, listen = Lookahead(model), model.actions.index("listen")
    row("one tick of the plain pymunk loop", f"{tick:.1f} µs", "")

    def microseconds(work: Callable[..., object], repeats: int) -> float:
        return 1e6 * seconds(lambda: [work(*node) for node in sample * repeats]) / repeats / len(sample)

    searched = microseconds(lambda visible, belief: full.search(visible, belief, 4), 5)
    decided = microseconds(lambda visible, belief: lookahead.decide(visible, belief, 4), 200)
    updated = microseconds(lambda visible, belief: updater.after(visible, belief, listen, visible), 200)
    row("a decision by search", f"{searched:.0f} µs", "")
    for label, cost in (
        ("a decision from the table", decided),
        ("with the update of its belief", decided + updated),
    ):
        row(
            label,
            f"{cost:.1f} µs",
            f"{searched / cost:.0f}× faster, {cost / tick:.2f} ticks",
        )


def memory(_: Path) -> None:
    """The time and memory to read and search a large sparse model."""
    heading("`animats plan --depth 2`, 870 states, 5 actions, 30 observations", "CPU", "Memory")
    random = np.random.default_rng(0)
    lines = [
        "discount: 0.95",
        "states: 870",
        "actions: 5",
        "observations: 30",
        "T: * : * : * 0",
        "R: * : * : * : * -1",
    ]
    for state in range(870):
        lines += [f"O: * : {state} : {seen} 0.5" for seen in random.choice(30, 2, replace=False)]
        lines += [f"R: 4 : {state} : * : * -10", f"R: * : * : {state} : {state % 30} 10"]
        for action in range(5):
            lines += [
                f"T: {action} : {state} : {after} 0.25" for after in random.choice(870, 4, replace=False)
            ]
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "sparse.POMDP")
        path.write_text("\n".join(lines))
        usage = animats("plan", path, "--depth", 2)
    row("sparse, with wildcard rewards", f"{usage.cpu_seconds:.1f} s", f"{usage.megabytes:.0f} MB")


def main() -> None:
    parts = {part.__name__: part for part in (exactness, returns, depths, tables, speed, memory)}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--models", type=Path, help=f"a folder of .POMDP files: {', '.join(KNOWN)}")
    options = parse_with_parts(parser, parts)
    if not options.models and (needing := {"exactness", "returns", "tables"} & set(options.parts)):
        parser.error(f"--models is needed for {', '.join(sorted(needing))}")
    for name in options.parts:
        parts[name](options.models)


if __name__ == "__main__":
    main()
