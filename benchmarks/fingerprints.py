"""Digests of all that every scene and brain produce, to show that a change has altered none of it.

    python -m benchmarks.fingerprints > before.txt      # then again after the change, and compare the two

It uses only the documented interfaces, so the same file runs on any version. Digests hold for one machine.
"""

import hashlib
import json
import subprocess
import sys
import time
from collections.abc import Iterator
from itertools import count, product
from pathlib import Path
from tempfile import TemporaryDirectory

import gymnasium
import numpy as np

import scenes
import scenes.gym

TICKS = 200
LONG_TICKS = 1500
EXAMPLES = ["dodger.py:Dodger", "braitenberg.py:Coward", "timid.py:Timid"]
EXPORTS = {
    ".csv": {},
    ".svg": {},
    ".html": {},
    ".png": {"size": 500},
    ".gif": {"size": 300, "fps": 1, "end": 3},
}
NOISY = {"whiskers.noise": 0.03, "whiskers.dropout": 0.05}


def digest(content: object) -> str:
    data = content if isinstance(content, bytes) else json.dumps(content).encode()
    return hashlib.sha256(data).hexdigest()[:12]


def command(*words: str) -> str:
    return subprocess.check_output([sys.executable, "-m", "scenes", *words], text=True)


def pairings() -> Iterator[tuple[str, scenes.Scene]]:
    """Each scene with each brain that it takes, with a body and without."""
    rows = [line.split() for line in command("list").splitlines()]
    names, brains = ([row[1] for row in rows if row[0] == kind] for kind in ("scene", "brain"))
    brains = [*(name for name in brains if name != "human"), *(f"examples/{name}" for name in EXAMPLES)]
    for name, brain, abstract in product(names, brains, (False, True)):
        try:
            scene = scenes.load(name, brain, ticks=TICKS, abstract=abstract)
        except scenes.UserError:
            continue
        yield f"{name} {brain} {'abstract' if abstract else 'body'}", scene


def of_runs(folder: Path) -> Iterator[tuple[str, object]]:
    for label, scene in pairings():
        noisy = scenes.load(scene, settings=NOISY, ticks=LONG_TICKS)
        yield f"{label} result", scenes.run(noisy, seed=2)
        run = scenes.record(scene, 1, folder / "run.mcap", overwrite=True)
        yield f"{label} recording", (folder / "run.mcap").read_bytes()
        for ending, options in EXPORTS.items():
            content = run.export(folder / f"out{ending}", overwrite=True, **options)[0].read_bytes()
            yield f"{label} {ending}", content.partition(b"<script>\n")[0]  # a page, less its player's code


def of_environments() -> Iterator[tuple[str, object]]:
    for name in sorted(
        name for name in gymnasium.registry if name.startswith("animats/") and "Scene" not in name
    ):
        environments = gymnasium.make_vec(name, 3, max_episode_steps=25)
        environments.action_space.seed(0)
        steps = [environments.reset(seed=0)[:1]]
        steps += [environments.step(environments.action_space.sample())[:4] for _ in range(60)]
        yield name, [[np.asarray(part).tolist() for part in step] for step in steps]


def of_studies() -> Iterator[tuple[str, object]]:
    for line, keys in (
        ("compare race --ticks 300 --seeds 6", ("runs", "differences")),
        ("compare wumpus --abstract --seeds 200", ("runs", "differences")),
        ("tune stairs --ticks 100 --budget 150", ("best", "holdout", "candidates", "importance")),
    ):
        with TemporaryDirectory() as out:
            printed = json.loads(command(*line.split(), "--out", out, "--json"))
        yield line, [printed[key] for key in keys]


def main() -> None:
    time.perf_counter = count(step=2e-5).__next__  # so that planners always get as far in their idle time
    with TemporaryDirectory() as folder:
        for source in (of_environments(), of_studies(), of_runs(Path(folder))):
            for label, content in source:
                print(digest(content), label, flush=True)


if __name__ == "__main__":
    main()
