"""ir-sim saving an animation of one robot with eight beams in the shared arena.

Install: pip install ir-sim==2.12.0 imageio-ffmpeg, in an environment of its own, since its fork irsim-x
takes the same module name. Only drawing and encoding are timed, not start-up or simulation.
"""

import argparse
import contextlib
import json
import math
import os
import sys
import tempfile
from importlib.metadata import version
from pathlib import Path

os.environ["MPLBACKEND"] = "Agg"
os.environ["OMP_NUM_THREADS"] = os.environ["OPENBLAS_NUM_THREADS"] = "1"

import imageio
import yaml

with contextlib.redirect_stdout(sys.stderr):  # the import prints notes about plot backends
    import irsim
    from irsim.config.path_param import path_manager

import arena

LIDAR = {"name": "lidar2d", "range_max": arena.RANGE, "number": 8, "angle_range": 7 * math.pi / 4}
SCENE = {
    "world": {
        "width": arena.SIZE,
        "height": arena.SIZE,
        "step_time": arena.TICK,
        "plot": {"figure_pixels": [800, 800]},
    },
    "robot": {
        "kinematics": {"name": "diff"},
        "shape": {"name": "circle", "radius": arena.RADIUS},
        "state": [13.5, 8.5, 0],
        "sensors": [LIDAR],
        "plot": {"show_trajectory": True},
    },
    "obstacle": [
        {
            "shape": {"name": "rectangle", "length": x1 - x0, "width": y1 - y0},
            "state": [(x0 + x1) / 2, (y0 + y1) / 2, 0],
        }
        for x0, y0, x1, y1 in arena.BOXES
    ],
}


def cpu_seconds():
    """With that of children, since an MP4 is encoded by one."""
    return sum(os.times()[:4])


def save_animation(folder, ending, frames):
    """The CPU seconds that it takes."""
    (scene := folder / "arena.yaml").write_text(yaml.safe_dump(SCENE))
    env = irsim.make(str(scene), save_ani=True, display=False)
    path_manager.ani_buffer_path, path_manager.ani_path = str(folder / "frames"), str(folder)
    spent = 0.0
    for _ in range(frames):
        env.step([0.5, 0.6])
        start = cpu_seconds()
        env.render()
        spent += cpu_seconds() - start
    start = cpu_seconds()
    env.end(ani_name="run", suffix=ending)
    return spent + cpu_seconds() - start


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("ending", choices=[".mp4", ".gif"])
    parser.add_argument("--frames", type=int, default=60)
    args = parser.parse_args()
    with tempfile.TemporaryDirectory() as name, contextlib.redirect_stdout(sys.stderr):
        seconds = save_animation(Path(name), args.ending, args.frames)
        with imageio.get_reader(Path(name, f"run{args.ending}")) as reader:
            height, width = reader.get_data(0).shape[:2]
    rate = round(args.frames / seconds, 2)
    print(json.dumps({"version": version("ir-sim"), "size": f"{width}×{height}", "frames_per_cpu_s": rate}))
