"""Timing work in this process, whole commands, and the peers."""

import json
import os
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from pathlib import Path
from statistics import median
from typing import NamedTuple

PEERS = Path(__file__).with_name("peers")


class Usage(NamedTuple):
    cpu_seconds: float
    megabytes: float
    output: str


def seconds(work: Callable[[], object]) -> float:
    """Of CPU time."""
    began = time.process_time()
    work()
    return time.process_time() - began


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


def peer_rate(python: str, peer: str, agents: int) -> float:
    """The peers time only their loop, after warming up."""
    command = [python, str(PEERS / f"peer_{peer}.py"), "--agents", str(agents)]
    outputs = (subprocess.run(command, capture_output=True, check=True).stdout for _ in range(3))
    return float(median(json.loads(output)["ticks_per_cpu_s"] for output in outputs))


def plain_tick() -> float:
    """The CPU seconds of one tick of the plain pymunk loop, which is the yardstick for planners."""
    return 1 / peer_rate(sys.executable, "pymunk", 1)
