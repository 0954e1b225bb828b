"""Measure how the reactive brains follow walls, over many seeds and on real maps.

Figures are means over seeds from 0, at each scene's own tick limit. The last column is the range of
`longest_spin_deg`. On real maps, `following` includes runs that circle one piece of furniture, and the
longest spins are those of an animat that is hemmed in by clutter.
"""

import argparse
from pathlib import Path

import numpy as np

from benchmarks.printing import heading, row, tally
from scenes import compare
from scenes.scene_file import load_scene

CASES = (
    ("stalker", "stalker", ""),
    ("stalker", "wander", ""),
    ("stairs", "stalker", ""),
    ("stairs", "stalker,spin.release=false", ""),
    ("race", "stalker", ""),
    ("race", "stalker", "micromouse/classic/uk2011follower.txt"),
    ("stalker", "stalker", "ros/small_house/map.yaml"),
    ("stalker", "stalker", "ros/willow/willow-2010-02-18-0.10.yaml"),
)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--data", type=Path, help="a folder of real maps; without it their rows are left out")
    parser.add_argument("--seeds", type=int, default=1000)
    options = parser.parse_args()
    heading(
        "Scene",
        "Brain",
        "Outcomes",
        "Following",
        "Distance, m",
        "Collisions in 100 m",
        "Longest spin, °",
        words=3,
    )
    for name, spec, map_name in CASES:
        if map_name and not options.data:
            continue
        runs = compare(
            [load_scene(name, spec, options.data / map_name if map_name else None)], range(options.seeds)
        ).runs
        following, distance, collisions, spin = (
            np.array([run[key] for run in runs])
            for key in ("following", "distance", "collisions", "longest_spin_deg")
        )
        place = f" on {map_name.split('/', 1)[1]}" if map_name else ""
        row(
            f"`{name}`{place}",
            f"`{spec}`",
            tally(run["outcome"] for run in runs),
            f"{following.mean():.3f}",
            f"{distance.mean():.0f}",
            f"{100 * collisions.sum() / distance.sum():.3f}",
            f"{spin.min():.0f} to {spin.max():.0f}",
        )


if __name__ == "__main__":
    main()
