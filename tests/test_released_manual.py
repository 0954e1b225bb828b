"""Programs that follow the manual of 0.2.0 keep working.

tests/stored/manual-0.2.0 holds that manual's Python blocks, page by page, and its examples. Never edit them.
"""

import json
import re
import runpy
import subprocess
import sys
from importlib.resources import files
from pathlib import Path
from pkgutil import resolve_name

import pytest

import scenes
from tests.scenes.remote.loopback import serving

MANUAL = Path(__file__).parent / "stored/manual-0.2.0"
EXAMPLES = MANUAL / "examples"

NAMES = {
    "scenes": "Body Brain BrainError Comparison Episode Percept Percepts Player PopulationBrain RecordedRun "
    "Scene Tuning UserError build check_brain compare load load_arrays open_recording parameter record run "
    "tune watch",
    "scenes.cli.main": "main",
    "scenes.experiments": "compare tune",
    "scenes.export": "export web_page",
    "scenes.export.columns": "columns",
    "scenes.export.formats": "FORMATS",
    "scenes.gym": "",
    "scenes.picture.canvas": "Canvas",
    "scenes.picture.composition": "",
    "scenes.picture.svg": "Drawing",
    "scenes.recording.reader": "Recording",
    "scenes.scene_file": "load_scene load_scenes",
    "planners.explorer": "TILE_PLANNERS",
    "planners.lookahead.planner": "LookaheadPlanner",
    "planners.lookahead.search": "Lookahead",
    "planners.twisty": "TWISTY_PLANNERS",
    "planners.wumpus": "CAVE_PLANNERS",
    "world.beliefs.game": "BeliefGame",
    "world.beliefs.hunt": "",
    "world.beliefs.model": "Model",
    "world.beliefs.modelling": "Description Effect",
    "world.formats.models": "write_model",
    "world.overlays": "Overlay",
    "world.parameters": "Settings",
    "world.tiles.board": "generate_board",
    "world.tiles.cave_games": "CAVE_GAMES",
    "world.tiles.game": "TileGame",
    "world.tiles.moves": "Costs TilePercept",
    "world.tiles.rules": "TileRules",
    "world.twisty.game": "start_twisty",
    "world.twisty.maze": "map_exact",
}

SHORTENED = {"num_envs=1024": "num_envs=8", "128, 12, 200, 20, 8": "8, 3, 20, 2, 8"}
"""Sizes that are replaced in the two slow examples."""


def execute(source, names):
    for long, short in SHORTENED.items():
        source = source.replace(long, short)
    exec(source, names)


@pytest.fixture(autouse=True)
def _in_an_empty_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path / "cache"))


@pytest.mark.parametrize("module", NAMES)
def test_the_names_are_where_they_were(module):
    assert set(NAMES[module].split()) <= set(dir(resolve_name(module)))


def test_the_rule_file_and_the_module_command_are_where_they_were():
    assert files("animats").joinpath("rules/stalker.toml").is_file()
    assert b"stalker" in subprocess.check_output(
        [sys.executable, "-m", "scenes", "list"], cwd=MANUAL.parents[2]
    )


@pytest.mark.parametrize("page", sorted(MANUAL.glob("*.md")), ids=lambda page: page.stem)
def test_a_page_runs(page):
    if page.stem == "export":  # the page makes this with a command
        scenes.record(scenes.load("explore", ticks=30), path="run.mcap")
    names = {"__name__": "reader"}
    blocks = re.findall(r"^```python\n(.*?)^```", page.read_text(), re.DOTALL | re.MULTILINE)
    assert blocks
    for block in blocks:
        if file := re.match(r"# (\w+)\.py\n", block):
            Path(f"{file[1]}.py").write_text(block)
            scene = "wumpus" if "Player" in block else "stalker"
            assert scenes.run(scenes.load(scene, f"{file[1]}.py:{file[1].title()}", ticks=50))["ticks"]
        else:
            execute(block, names)


@pytest.mark.parametrize(
    ("scene", "brain"),
    [("crowd", "braitenberg.py:Coward"), ("stalker", "dodger.py:Dodger"), ("wumpus", "timid.py:Timid")],
)
def test_an_example_brain_runs(scene, brain):
    result = scenes.run(scenes.load(scene, str(EXAMPLES / brain), ticks=50))
    assert result["ticks"] and "error" not in result


def test_the_example_model_is_played():
    assert (
        scenes.run(scenes.load("hunt", map=EXAMPLES / "tiger.toml", ticks=5, abstract=True))["actions"] == 5
    )


def test_the_learning_example_runs(capsys):
    execute((EXAMPLES / "gym_cross_entropy.py").read_text(), {})
    assert "on new starts: mean return" in capsys.readouterr().out


@pytest.mark.parametrize("name", ["crowd", "wumpus", "twisty", "hunt"])
def test_the_example_client_plays(name, capsys):
    client = runpy.run_path(str(EXAMPLES / "client.py"))["main"]
    with serving(scenes.load(name, abstract=name != "crowd", ticks=30), seed=2) as server:
        client("{}:{}".format(*server.address))
    result = json.loads(capsys.readouterr().out)
    assert result["ticks"] and "error" not in result
