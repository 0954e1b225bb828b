"""Measure the planning brains with a body, in generated buildings and on real maps.

The first table is for the scene `explore`, with its 2 cm of whisker noise. The second is for `race` in
micromouse contest mazes. Times and distances are means over seeds from 0.
"""

import argparse
from pathlib import Path

import numpy as np

from benchmarks.printing import heading, row, tally
from scenes import compare
from scenes.scene_file import load_scene

BRAINS = ("explorer", "nearest", "gunnar", "hybrid")
BUILDINGS = (
    "ros/small_house/map.yaml",
    "ros/depot/depot.yaml",
    "ros/willow/willow-2010-02-18-0.10.yaml",
    "movingai/room-32-32-4.map",
)


def measured(scene: str, brain: str, map_file: Path | None, seeds: int) -> dict[str, np.ndarray]:
    runs = compare(load_scene(scene, brain, map_file), seeds).runs
    return {key: np.array([run[key] for run in runs]) for key in runs[0]}


def summary(runs: dict[str, np.ndarray]) -> tuple[str, ...]:
    seconds, rate = runs["ticks"].mean() / 10, 100 * runs["collisions"].sum() / runs["distance"].sum()
    return tally(runs["outcome"]), f"{seconds:.0f}", f"{runs['distance'].mean():.0f}", f"{rate:.3f}"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--data", type=Path, help="a folder of real maps; without it their rows are left out")
    parser.add_argument("--seeds", type=int, default=10)
    options = parser.parse_args()
    columns = "World", "Brain", "Outcomes", "Time, s", "Distance, m", "Collisions in 100 m"
    heading(*columns, "Least coverage", "Least accuracy", words=3)
    for name in ("", *BUILDINGS) if options.data else ("",):
        for brain in BRAINS:
            runs = measured("explore", brain, options.data / name if name else None, options.seeds)
            world = Path(name).parent.name if name.startswith("ros") else Path(name).stem or "generated"
            least = (f"{runs[measure].min():.3f}" for measure in ("coverage", "map_accuracy"))
            row(world, f"`{brain}`", *summary(runs), *least)
    heading(*columns, words=3)
    for maze in sorted(options.data.glob("micromouse/*/*.txt")) if options.data else ():
        for brain in ("explorer", "hybrid"):
            row(maze.stem, f"`{brain}`", *summary(measured("race", brain, maze, options.seeds)))


if __name__ == "__main__":
    main()
