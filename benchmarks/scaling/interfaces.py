"""Each function prepares a case for one interface, and returns the work to time."""

from collections.abc import Callable
from pathlib import Path

import gymnasium

import scenes
import scenes.gym
from benchmarks.scaling.cases import SEED, Case, until
from benchmarks.timing import Usage, animats
from scenes.remote.client import play
from scenes.remote.host import Host
from scenes.remote.limits import Limits
from scenes.remote.server import Server, listen
from scenes.viewer import open_window
from scenes.viewer.live import LiveRunGroup

Work = Callable[[], int]
_FRAMES = 20


def command(case: Case) -> Usage:
    settings = [f"--set={key}={value}" for key, value in case.settings.items()]
    options = "--headless", "--brain", case.brain, "--seed", SEED, "--ticks", case.ticks
    return animats("run", case.name, *options, *settings, repeats=1)


def python(case: Case) -> Work:
    scene = case.scene()
    return lambda: until(case.ticks, lambda seed: scenes.run(scene, seed)["ticks"])


def socket(case: Case) -> Work:
    """Both ends are in this process, so their CPU time adds up."""
    host = Host(case.scene(), lambda ending: None, Limits(), seed=SEED)

    def work() -> int:
        with Server(listen("127.0.0.1", 0, ""), host) as server:
            return until(case.ticks, lambda seed: play(server.address, case.brain)["ticks"])

    return work


def gym(case: Case) -> Work:
    """Take random actions, with a reset whenever an episode ends."""
    environment = gymnasium.make(
        "animats/Scene-v0", scene=case.name, settings=case.settings, ticks=case.ticks
    )
    environment.action_space.seed(SEED)
    actions = [environment.action_space.sample() for _ in range(case.ticks)]

    def work() -> int:
        environment.reset(seed=SEED)
        for action in actions:
            if any(environment.step(action)[2:4]):
                environment.reset()
        return len(actions)

    return work


def viewer(case: Case) -> Work:
    """Draw frames at true speed and 30 a second, from a tenth of the way through the run."""
    group = LiveRunGroup([case.scene()], SEED)
    for _ in range(case.ticks // 10):
        group.step()
    window = open_window(group, "run this under xvfb-run")

    def frame() -> None:
        window.update(1 / 30)
        window.on_draw()
        window.window.flip()

    frame()
    return lambda: len([frame() for _ in range(_FRAMES)])


def record(case: Case, path: Path) -> Work:
    scene = case.scene()
    return lambda: scenes.record(scene, SEED, path, overwrite=True).last


def export(recording: Path, ending: str, **options: float) -> Work:
    recorded = scenes.open_recording(recording)

    def work() -> int:
        recorded.export(recording.with_suffix(ending), overwrite=True, **options)
        return int(options["end"] * 10) if "end" in options else recorded.last

    return work
