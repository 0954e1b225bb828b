"""Time a step over the socket beside a bare JSON echo, between the same two processes.

The echo uses the standard library's json over loopback TCP, and carries a percept of the same scene. A step
is timed with the client of `animats connect`. It includes the simulation, the checks at both ends, the start
of the run and a brain that thinks little. Each figure is the median of 9 rounds of 2,000 steps.
"""

import json
import multiprocessing
import socket
import threading
import time
from collections.abc import Callable
from functools import partial
from multiprocessing.connection import Connection
from statistics import median
from typing import NamedTuple

from benchmarks.printing import heading, row
from scenes import Player
from scenes.remote.client import play
from scenes.remote.host import Host
from scenes.remote.limits import Limits
from scenes.remote.server import Server, listen
from scenes.scene_file import load_scene
from world.tiles.moves import TilePercept

Address = tuple[str, int]

CASES = [
    ("arena", "stalker", False),
    ("gunnar", f"{__file__}:Pacer", True),
    ("twisty", "random", True),
]
STEPS, ROUNDS = 2000, 9


class Pacer(Player):
    """A player that turns left at each wall. An explorer would think for longer than an echo takes."""

    def decide(self, percept: TilePercept) -> str:
        return "left" if percept.bump else "move"


class Cost(NamedTuple):
    """Microseconds a step."""

    cpu: float
    wall: float


def serve(name: str, abstract: bool, control: Connection) -> None:
    """Host both services, and tell this process's CPU time whenever asked."""
    values = {"maze.turns": STEPS} if name == "twisty" else {}
    scene = load_scene(name, values=values, ticks=STEPS, abstract=abstract)
    echoing = socket.create_server(("127.0.0.1", 0))
    threading.Thread(target=answer_echoes, args=(echoing,), daemon=True).start()
    with Server(listen("127.0.0.1", 0, ""), Host(scene, lambda ending: None, Limits(), seed=0)) as server:
        control.send((server.address, echoing.getsockname()))
        while control.recv():
            control.send(time.process_time())


def answer_echoes(listener: socket.socket) -> None:
    while True:
        with listener.accept()[0] as connection, connection.makefile("rb") as lines:
            connection.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
            for line in lines:
                connection.sendall(json.dumps(json.loads(line)).encode() + b"\n")


def echo(address: Address, message: object) -> int:
    with socket.create_connection(address) as connection, connection.makefile("rb") as lines:
        connection.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
        for _ in range(STEPS):
            connection.sendall(json.dumps(message).encode() + b"\n")
            json.loads(lines.readline())
    return STEPS


def step(address: Address, brain: str) -> int:
    return int(play(address, brain)["ticks"] or 0)


def first_percept(address: Address) -> object:
    with socket.create_connection(address) as connection, connection.makefile("rb") as lines:
        connection.sendall(b'{"type": "hello", "protocol": 1}\n{"type": "join"}\n')
        return next(message for message in map(json.loads, lines) if message["type"] == "percept")


def cost_of(work: Callable[[], int], control: Connection) -> Cost:
    def cpu_of_both() -> float:
        control.send(True)
        return float(control.recv()) + time.process_time()

    cpu, wall = cpu_of_both(), time.perf_counter()
    steps = work()
    wall = time.perf_counter() - wall
    return Cost(1e6 * (cpu_of_both() - cpu) / steps, 1e6 * wall / steps)


def measure(name: str, brain: str, abstract: bool) -> list[Cost]:
    """The medians for a step and for an echo, which take turns."""
    control, far_end = multiprocessing.Pipe()
    server = multiprocessing.get_context("spawn").Process(
        target=serve, args=(name, abstract, far_end), daemon=True
    )
    server.start()
    hosting, echoing = control.recv()
    works = partial(step, hosting, brain), partial(echo, echoing, first_percept(hosting))
    _warm_up, *rounds = ([cost_of(work, control) for work in works] for _ in range(ROUNDS + 1))
    control.send(False)
    server.join()
    return [Cost(*map(median, zip(*costs, strict=True))) for costs in zip(*rounds, strict=True)]


def main() -> None:
    heading("Scene", "Brain", "Clock", "Step, µs", "Echo, µs", "Ratio", words=3)
    for name, brain, abstract in CASES:
        for clock, remote, bare in zip(("CPU", "wall"), *measure(name, brain, abstract), strict=True):
            ratio = f"{remote / bare:.2f}×"
            scene = f"`{name}{' --abstract' * abstract}`"
            row(scene, f"`{brain.split(':')[-1]}`", clock, f"{remote:.0f}", f"{bare:.0f}", ratio)


if __name__ == "__main__":
    main()
