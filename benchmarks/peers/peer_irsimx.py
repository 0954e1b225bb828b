"""irsim-x in its C++ batch mode: one robot in each of N independent worlds.

Install: pip install irsim-x==1.1.4 (needs a C++17 compiler where there is no wheel)
Motion is kinematic. Batch mode only flags a collision, so this script undoes
the move of a robot that is flagged, and lets it turn.
"""

import contextlib
import os
import sys
import tempfile
from importlib.metadata import version

os.environ["OMP_NUM_THREADS"] = os.environ["OPENBLAS_NUM_THREADS"] = "1"

import numpy as np
import yaml

with contextlib.redirect_stdout(sys.stderr):  # the import prints notes about plot backends
    from irsim.env.batch_env_base import BatchEnvBase

import arena

S = arena.SIZE
WALLS = [(-1, -1, S + 1, 0), (-1, S, S + 1, S + 1), (-1, 0, 0, S), (S, 0, S + 1, S)]
ROBOT = {"kinematics": {"name": "diff"}, "shape": {"name": "circle", "radius": arena.RADIUS}}


def build(n):
    with tempfile.NamedTemporaryFile("w", suffix=".yaml") as file:
        yaml.safe_dump({"world": {"step_time": arena.TICK}, "robot": ROBOT}, file)
        file.flush()
        env = BatchEnvBase(file.name, batch_size=n)  # irsim.make gives this only for n > 1
    for x0, y0, x1, y1 in arena.BOXES + WALLS:
        centre = {"x": (x0 + x1) / 2, "y": (y0 + y1) / 2}
        env.add_obstacle({"type": "rect", "half_w": (x1 - x0) / 2, "half_h": (y1 - y0) / 2, **centre})
    env.set_poses(np.array(arena.starts(n)))
    sim = env.batch_cpp
    angles = np.array(arena.ANGLES, dtype=np.float32)
    action = np.zeros((n, 3), dtype=np.float32)

    def advance():
        rays = sim.batch_raycast(angles, arena.RANGE)
        action[:, 0], action[:, 2] = arena.control_batch(rays, np.where)
        before = sim.poses
        env.step(action)
        if sim.collisions.any():
            poses = sim.poses
            poses[sim.collisions, :2] = before[sim.collisions, :2]
            env.set_poses(poses)
        return 1

    def observe():
        rays = sim.batch_raycast(angles, arena.RANGE)
        return [(*pose, r) for pose, r in zip(sim.poses.tolist(), rays.tolist(), strict=True)]

    return advance, observe


if __name__ == "__main__":
    args = arena.parser(__doc__).parse_args()
    arena.report("irsim-x-batch", version("irsim-x"), args, build(args.agents)[0])
