"""Time the Gymnasium environments beside irsim-x's batch mode.

Rates are steps per CPU second of the stepping loop, with 1,024 environments unless a row says "one". They
include the policy, the rewards, the measures and the making of every new world. irsim-x has the workload of
the first `Arena` row. Contacts and new worlds cost the most.
"""

import argparse
import json
import sys
import time

import gymnasium
import numpy as np

import scenes.gym  # noqa: F401
from benchmarks.peers.arena import RANGE, control_batch
from benchmarks.printing import heading, row
from benchmarks.speed import RUNS
from benchmarks.timing import measure, peer_rate

TOP_SPEED, TOP_TURN = 0.5, np.radians(150)


def follower(observations, random):
    """The wall follower that the peers use."""
    forward, turn = control_batch(observations[:, :8] * RANGE, np.where)
    return np.column_stack([forward / TOP_SPEED, turn / TOP_TURN])


def random_actions(observations, random):
    return random.uniform(-1, 1, (len(observations), 2))


def full_speed(observations, random):
    return random.uniform((1, -1), 1, (len(observations), 2))


def time_vector(name, policy, steps, ticks=None, staggered=False):
    """Steps per CPU second with the policy and all restarts, and the share of calls that restart a row.

    If `staggered`, the episodes are first spread so that they end evenly over the calls.
    """
    envs, random = gymnasium.make_vec(f"animats/{name}-v0", RUNS, ticks=ticks), np.random.default_rng(0)
    observations, _ = envs.reset(seed=0)
    for step in range(ticks if staggered else 20):  # this also loads the kernels
        observations, *_ = envs.step(policy(observations, random))
        if staggered:
            observations, _ = envs.reset(options={"reset_mask": np.arange(RUNS) % ticks == step})
    start, restarting, episodes = time.process_time(), 0, 0
    for _ in range(steps):
        observations, _, terminated, truncated, infos = envs.step(policy(observations, random))
        restarting, episodes = restarting + ("seed" in infos), episodes + int((terminated | truncated).sum())
    rate = steps * RUNS / (time.process_time() - start)
    return {"rate": rate, "episodes": episodes, "restarting": restarting / steps}


def time_single(name, steps=20_000):
    """Steps per CPU second of one environment under random actions, with its resets."""
    env = gymnasium.make(f"animats/{name}-v0")
    env.action_space.seed(0)
    actions = [env.action_space.sample() for _ in range(steps)]
    env.reset(seed=0)
    env.step(actions[0])
    env.reset(seed=0)
    start = time.process_time()
    for action in actions:
        if any(env.step(action)[2:4]):
            env.reset()
    return steps / (time.process_time() - start)


CASES = {
    "`Arena`, the peers' wall follower": ("Arena", follower, 3100),
    "`Arena`, random actions": ("Arena", random_actions, 3100),
    "`Stairs`, random actions": ("Stairs", random_actions, 3100),
    "`Stairs`, full speed ahead with random turns": ("Stairs", full_speed, 500),
    "`Stalker`, random actions": ("Stalker", random_actions, 3100),
    "`Stalker`, episodes of 200 ticks that end together": ("Stalker", random_actions, 402, 200),
    "the same, ending at different times": ("Stalker", random_actions, 402, 200, True),
    "the same, for ten times as long": ("Stalker", random_actions, 4020, 200, True),
    "`Explore`, random actions": ("Explore", random_actions, 100),
}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--peers-python", default=sys.executable, help="a Python that has irsim-x installed")
    parser.add_argument("--case", choices=CASES, help="time only this, in this process")
    options = parser.parse_args()
    if options.case:
        print(json.dumps(time_vector(*CASES[options.case])))
        return

    heading("Case", "Steps/s", "Ratio to irsim-x", "Episodes", "Calls with a restart", "Peak memory")
    irsim = peer_rate(options.peers_python, "irsimx", RUNS)
    row("irsim-x, batch mode", f"{irsim:,.0f}", *[""] * 4)
    for number, case in enumerate(CASES):
        usage = measure([sys.executable, "-m", "benchmarks.gym", "--case", case], repeats=1 if number else 3)
        rate, episodes, restarting = json.loads(usage.output).values()
        ratio, memory = f"{rate / irsim:.2f}×", f"{usage.megabytes:.0f} MB"
        row(case, f"{rate:,.0f}", ratio, f"{episodes:,}", f"{restarting:.0%}", memory)
    for name in ("Arena", "Wumpus", "Twisty"):
        row(f"one `{name}`, random actions", f"{time_single(name):,.0f}", *[""] * 4)


if __name__ == "__main__":
    main()
