"""Time animats beside its peers, in one run. Use `make benchmark`, on a quiet machine."""

import argparse
import json
import os
import subprocess
import sys
import tempfile
from pathlib import Path
from statistics import median
from typing import NamedTuple

PEERS = Path(__file__).with_name("peers")
RUNS, TICKS = 1024, 3000

# It steers at random and never avoids a wall, so it spends about a third of its ticks in contact.
RECKLESS = """
sensors.dice = { reads = "random" }
memory.curve = 0
defaults = { forward = "drive.speed", turn = "curve" }
rules = [{ name = "swerve", if = "dice < 0.05", then = { curve = "(dice * 40 - 1) * 75" } }]
"""


class Usage(NamedTuple):
    cpu_seconds: float
    megabytes: float
    output: str


def measure(command: list[str], repeats: int = 3) -> Usage:
    """The run with the median CPU time, counting the whole process from start to exit."""
    usages = []
    for _ in range(repeats):
        with tempfile.TemporaryFile("w+") as output:
            process = subprocess.Popen(
                command, stdout=output, env={**os.environ, "OPENBLAS_NUM_THREADS": "1"}
            )
            _, status, used = os.wait4(process.pid, 0)
            if status:
                sys.exit(f"failed: {' '.join(command)}")
            output.seek(0)
            kilobytes = used.ru_maxrss / (1024 if sys.platform == "darwin" else 1)
            usages.append(Usage(used.ru_utime + used.ru_stime, kilobytes / 1000, output.read()))
    return sorted(usages)[repeats // 2]


def animats(*arguments: object, repeats: int = 3) -> Usage:
    return measure([sys.executable, "-m", "scenes", *map(str, arguments), "--json"], repeats)


def compare(
    scene: str, *options: object, seeds: int = RUNS, ticks: int = TICKS, repeats: int = 3
) -> tuple[float, Usage]:
    """Ticks per CPU second of the whole command, start-up and world generation included."""
    usage = animats(
        "compare", scene, "--seeds", seeds, "--ticks", ticks, "--workers", 1, *options, repeats=repeats
    )
    return sum(run["ticks"] for run in json.loads(usage.output)["runs"]) / usage.cpu_seconds, usage


def peer_rate(python: str, peer: str, agents: int) -> float:
    """The peers time only their loop, after warming up."""
    command = [python, str(PEERS / f"peer_{peer}.py"), "--agents", str(agents)]
    outputs = (subprocess.run(command, capture_output=True, check=True).stdout for _ in range(3))
    return float(median(json.loads(output)["ticks_per_cpu_s"] for output in outputs))


def report(case: str, figure: str, ratio: str = "", target: str = "", met: bool = True) -> None:
    print(f"| {case} | {figure} | {ratio} | {target}{'' if met else ' (MISSED)'} |", flush=True)


def report_rate(case: str, rate: float, other_name: str, other: float, at_least: float = 0) -> None:
    target = f"≥ {at_least:g}×" if at_least else ""
    report(
        case, f"{rate:,.0f} ticks/s", f"{rate / other:.2f}× {other_name}", target, rate >= at_least * other
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument(
        "--peers-python", default=sys.executable, help="a Python that has the peers installed"
    )
    parser.add_argument("--willow", type=Path, help="the YAML file of the Willow Garage office map")
    options = parser.parse_args()
    for scene in ("arena", "stalker", "crowd", "explore"):  # compile the kernels
        animats("run", scene, "--headless", repeats=1)

    print("| Case | Measured | Ratio | Target |\n| --- | --: | --- | --- |")
    peers = {}
    for peer in ("irsimx", "mujoco", "pymunk"):
        for agents in (RUNS, 1):
            peers[peer, agents] = peer_rate(options.peers_python, peer, agents)
            report(f"peer {peer}, {agents} at once", f"{peers[peer, agents]:,.0f} ticks/s")
    irsim, plain = peers["irsimx", RUNS], peers["pymunk", 1]

    arena, usual = compare("arena", "--brain", "stalker")
    report_rate("`arena`, 1024 seeds", arena, "irsim-x", irsim, 3)
    report_rate(
        "the same, all from one spot",
        compare("arena", "--set", "world.start=[10,7]")[0],
        "`arena`",
        arena,
        0.5,
    )
    with tempfile.TemporaryDirectory() as folder:
        (rules := Path(folder, "reckless.toml")).write_text(RECKLESS)
        for scene in ("arena", "stalker"):
            rate, _ = compare(scene, "--brain", rules, repeats=1)
            report_rate(f"`{scene}`, a brain that rams walls", rate, "irsim-x", irsim)
    report_rate("`stalker`, 1024 worlds", compare("stalker")[0], "irsim-x", irsim, 1)
    for scene in ("arena", "stalker"):
        report_rate(
            f"`{scene}`, one animat", compare(scene, seeds=1, ticks=300_000)[0], "plain pymunk", plain, 1
        )
    for scene in ("arena", "stalker") if options.willow else ():
        report_rate(f"`{scene}` on Willow", compare(scene, "--map", options.willow)[0], "`arena`", arena, 0.5)

    if options.willow:
        rate, _ = compare("explore", "--map", options.willow, seeds=1, ticks=200_000)
        report_rate("`explore` on Willow, one animat", rate, "plain pymunk", plain, 0.1)

    for case, usage in (
        ("`arena`, 3,000 ticks", usual),
        ("`arena`, 30,000 ticks", compare("arena", ticks=10 * TICKS, repeats=1)[1]),
        ("`stalker`, 30,000 ticks", compare("stalker", ticks=10 * TICKS, repeats=1)[1]),
    ):
        report(
            f"peak memory, 1024 runs of {case}",
            f"{usage.megabytes:.0f} MB",
            "",
            "< 500 MB",
            usage.megabytes < 500,
        )
    start_up = animats("run", "stalker", "--headless", "--ticks", 1, repeats=9).cpu_seconds
    ratio = start_up / measure([sys.executable, "-c", "import numba"], repeats=9).cpu_seconds
    report(
        "start-up: a run of one tick", f"{start_up:.2f} s", f"{ratio:.2f}× `import numba`", "≤ 4×", ratio <= 4
    )


if __name__ == "__main__":
    main()
