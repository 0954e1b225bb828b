"""Measure the planning brains with a body, on generated buildings and real maps, as Markdown tables."""

import argparse
from collections import Counter
from pathlib import Path

import numpy as np

from scenes.experiments.batches import run_all
from scenes.scene_file import load_scene

BRAINS = ("explorer", "nearest", "gunnar", "hybrid")
BUILDINGS = (
    "ros/small_house/map.yaml",
    "ros/depot/depot.yaml",
    "ros/willow/willow-2010-02-18-0.10.yaml",
    "movingai/room-32-32-4.map",
)


def measured(scene: str, brain: str, map_file: Path | None, seeds: int) -> dict[str, np.ndarray]:
    runs = run_all([load_scene(scene, brain, map_file)], range(seeds))
    return {key: np.array([run[key] for run in runs]) for key in runs[0]}


def summary(runs: dict[str, np.ndarray]) -> str:
    outcomes = ", ".join(f"{count} {outcome}" for outcome, count in Counter(runs["outcome"]).items())
    rate = 100 * runs["collisions"].sum() / runs["distance"].sum()
    return f"{outcomes} | {runs['ticks'].mean() / 10:.0f} | {runs['distance'].mean():.0f} | {rate:.3f}"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--data", type=Path, help="a folder of real maps; without it their rows are left out")
    parser.add_argument("--seeds", type=int, default=10)
    options = parser.parse_args()
    heading = "| World | Brain | Outcomes | Time, s | Distance, m | Collisions in 100 m |"

    print(f"{heading} Least coverage | Least accuracy |\n| --- | --- | --- |{' --: |' * 5}")
    for name in ("", *BUILDINGS) if options.data else ("",):
        for brain in BRAINS:
            runs = measured("explore", brain, options.data / name if name else None, options.seeds)
            world = Path(name).parent.name if name.startswith("ros") else Path(name).stem or "generated"
            least = f"{runs['coverage'].min():.3f} | {runs['map_accuracy'].min():.3f}"
            print(f"| {world} | `{brain}` | {summary(runs)} | {least} |", flush=True)

    print(f"\n{heading}\n| --- | --- | --- |{' --: |' * 3}")
    for maze in sorted(options.data.glob("micromouse/*/*.txt")) if options.data else ():
        for brain in ("explorer", "hybrid"):
            print(
                f"| {maze.stem} | `{brain}` | {summary(measured('race', brain, maze, options.seeds))} |",
                flush=True,
            )


if __name__ == "__main__":
    main()
