"""Fixtures for all the tests: temporary files, simple rule brains and a small room to simulate."""

from itertools import count
from pathlib import Path

import pytest
from hypothesis import settings

from scenes.definition.brains import BRAINS
from scenes.scene_file import load_scene
from scenes.simulation.loop import RunSetup, Simulation

settings.register_profile("seeded", derandomize=True, deadline=None, database=None, max_examples=60)
settings.load_profile("seeded")

DATA = Path(__file__).parents[2] / "shared" / "data"

RULES = {
    "still": '[[rules]]\nname = "stand"\nthen = {}',
    "straight": '[[rules]]\nname = "go"\nthen = { forward = "drive.speed" }',
    "reckless": """
        sensors.dice = { reads = "random" }
        memory.curve = 0
        [[rules]]
        name = "swerve"
        if = "dice < 0.05"
        then = { curve = "(dice * 40 - 1) * drive.turn_rate / 2", forward = "drive.speed" }
        [[rules]]
        name = "go"
        then = { forward = "drive.speed", turn = "curve" }
    """,
}


@pytest.fixture
def data():
    """Other people's maps, which are kept beside the project and not in it."""
    if not DATA.is_dir():
        pytest.skip("the folder of real maps is absent")
    return DATA


@pytest.fixture
def write(tmp_path):
    numbers = count()

    def write(text, ending=".toml"):
        path = tmp_path / f"file{next(numbers)}{ending}"
        path.write_bytes(text.encode() if isinstance(text, str) else text)
        return path

    return write


@pytest.fixture
def brain(write):
    """The path of a rule file, given its text or a name from RULES."""
    return lambda rules: str(write(RULES.get(rules, rules)))


@pytest.fixture
def simulate(write, brain):
    """A simulation of a 10 m square room, laid out by the given TOML."""

    def simulate(layout="", rules="still", seeds=(0,), ticks=None, **values):
        path = write(f"[world]\nwidth = 10\nheight = 10\n[layout]\n{layout}")
        values = {key.replace("__", "."): value for key, value in values.items()}
        spec = rules if rules in BRAINS else brain(rules)
        scene = load_scene(str(path), spec, values=values, ticks=ticks)
        return Simulation([RunSetup.of(scene, seed) for seed in seeds])

    return simulate
