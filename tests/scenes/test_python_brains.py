import json
import shutil
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest

from scenes import Brain, BrainError, Episode, Player, PopulationBrain, UserError, compare, parameter, tune
from scenes.conformance import check_brain
from scenes.definition.toml import save_scene
from scenes.experiments.execution.jobs import Job
from scenes.experiments.execution.serialization import pack, run_packed_job
from scenes.experiments.execution.worker import TimeLimit
from scenes.recording.reader import Recording
from scenes.recording.recorder import record
from scenes.recording.verify import first_difference
from scenes.scene_file import load_scene
from scenes.simulation.batching import RunRequest
from scenes.simulation.game_runner import play
from scenes.simulation.loop import RunSetup, Simulation
from scenes.simulation.session import Retune, Session

EXAMPLES = Path(__file__).parents[2] / "examples"
DODGER, COWARD, TIMID = (
    f"{EXAMPLES}/{name}" for name in ("dodger.py:Dodger", "braitenberg.py:Coward", "timid.py:Timid")
)


def result_of(scene, seed=0):
    return Simulation([RunSetup.of(scene, seed)]).finish()[0]


@pytest.fixture
def coded(write):
    """The spec of a class B with the given body."""

    def coded(body, base="Brain"):
        return str(write(f"from scenes import *\nclass B({base}):\n{body}", ".py")) + ":B"

    return coded


@pytest.mark.parametrize("spec", [DODGER, COWARD, TIMID])
def test_the_examples_conform_and_their_commands_run(spec):
    assert len(check_brain(spec)) >= 4
    command = Path(spec.partition(".py")[0] + ".py").read_text().split('"""')[1].split()[1:]
    more = ["--headless"] if command[0] == "run" else ["--seeds", "2"]
    ran = subprocess.run(
        [sys.executable, "-m", "scenes", *command, *more, "--ticks", "50", "--json"],
        cwd=EXAMPLES.parent,
        capture_output=True,
    )
    assert ran.returncode == 0 and json.loads(ran.stdout), ran.stderr


def test_one_animat_many_animats_and_stepping_by_hand_agree():
    class One(Brain):
        turn = parameter(1.0, 0, 3)

        def decide(self, percept):
            return 0.4, self.turn * (percept.ranges[6] < 0.8) + self.random.normal()

    class Many(PopulationBrain):
        turn = parameter(1.0, 0, 3)

        def decide(self, percepts):
            noise = [random.normal() for random in self.randoms]
            return np.column_stack(
                [np.full(len(noise), 0.4), self.turn * (percepts.ranges[:, 6] < 0.8) + noise]
            )

    values = {"control.period": 0.3, "world.animats": 3, "world.crates": 1}
    one, many = (
        result_of(load_scene("crowd", brain_class, values=values | {"turn": 2}, ticks=200), 4)
        for brain_class in (One, Many)
    )
    episode = Episode(load_scene("crowd", values=values, ticks=200), 4, "One")
    randoms = [np.random.default_rng(seed) for seed in episode.seeds]
    while not episode.result:
        pairs = zip(episode.percepts, randoms, strict=True)
        episode.step(*[(0.4, 2.0 * (percept.ranges[6] < 0.8) + random.normal()) for percept, random in pairs])
    assert one == many | {"brain": "One"} == episode.result and one["distance"] > 5


@pytest.mark.parametrize("abstract", [False, True])
@pytest.mark.parametrize("name", ["wumpus", "twisty", "hunt"])
def test_a_planner_driven_from_outside_scores_as_it_does_inside(name, abstract):
    scene = load_scene(name, "greedy" if name == "twisty" else None, abstract=abstract, ticks=400)
    episode = Episode(scene, 5)
    planner = scene.brain.planner(episode.rules, scene.settings, episode.seeds[0])
    while not episode.result:
        episode.step(planner.decide(episode.percept))
    inside = play(scene, 5) if abstract else result_of(scene, 5)
    assert [episode.result[key] for key in ("ticks", "score")] == [inside["ticks"], inside["score"]]


@pytest.mark.parametrize("brain_class", [Brain, PopulationBrain])
def test_kept_percepts_do_not_change_and_parameters_follow_the_sliders(brain_class):
    kept = []

    class Keeper(brain_class):
        pace = parameter(0.3, 0, 1)

        def decide(self, percept):
            kept.append((percept, repr(percept), float(np.ravel(self.pace)[0])))
            return (0.5, 0.4) if brain_class is Brain else [(0.5, 0.4)]

    session = Session.of(load_scene("stalker", Keeper, ticks=80), 0)
    while not session.result:
        if session.ticks == 40:
            session.apply(Retune({"pace": 0.9, "whiskers.count": 4}))
        session.tick()
    assert (
        all(repr(percept) == text for percept, text, _ in kept) and len({text for _, text, _ in kept}) == 80
    )
    assert [(pace, np.size(percept.ranges)) for percept, _, pace in kept[39:41]] == [(0.3, 13), (0.9, 4)]


def test_a_brain_can_end_its_run_and_is_recorded_without_its_code(coded, tmp_path):
    spec = coded(
        " def decide(self, p):\n  self.done, self.reason = p.tick == 30, 'SECRET'.lower()\n  return 0.5, 1"
    )
    assert record(Session.of(load_scene("stalker", spec), 0), tmp_path / "a.mcap")["outcome"] == "done"
    recording = Recording(tmp_path / "a.mcap")
    assert recording.last == 31 and recording.frame(5).status.reason == "secret"
    assert not any(b"SECRET" in content for content in recording.bundle.values())
    Path(spec.removesuffix(":B")).unlink()
    assert first_difference(recording) is None


@pytest.mark.parametrize("abstract", [False, True])
def test_a_players_recording_verifies_from_its_choices(tmp_path, abstract):
    class Guesser(Player):
        def decide(self, percept):
            return {"exit": self.random.integers(percept.room.exits), "take": percept.token is not None}

    record(Session.of(load_scene("twisty", Guesser, abstract=abstract, ticks=150), 0), tmp_path / "a.mcap")
    assert first_difference(Recording(tmp_path / "a.mcap")) is None


@pytest.mark.parametrize(
    ("body", "base", "message"),
    [
        (
            " def decide(self, p):\n  return 1, 1 / (7 - p.tick)",
            "Brain",
            r"failed at tick 7:\n.*\n.*line 4, in decide\n.*\n(.*\n)?ZeroDiv",
        ),
        (
            " def decide(self, p):\n  return 1, [0, float('nan')][p.tick == 3]",
            "Brain",
            r"at tick 3, decide returned \(1, nan\)",
        ),
        (" def decide(self, p):\n  pass", "Brain", "at tick 0, decide returned None"),
        (" def decide(self, p):\n  return '12'", "Brain", "two finite numbers"),
        (" def decide(self, p):\n  exit(3)", "Brain", "SystemExit"),
        (" def decide(self, p):\n  return 1, 2", "PopulationBrain", r"the shape should be \(1, 2\)"),
        (
            " def decide(self, p):\n  return p.ranges[:, :2] * 1e308 * 9",
            "PopulationBrain",
            "at tick 0.*finite",
        ),
        (" def decide(self, p)\n  pass", "Brain", r"failed to load:\n.*line 3"),
        (" def __init__(self, x): pass\n def decide(self, p): pass", "Brain", "failed to start"),
        (" def think(self, p): pass", "Brain", "needs a method `decide`"),
        (
            " gap = parameter(0.5)\n def decide(self, p): pass",
            "Brain",
            "parameter gap: a number needs its range",
        ),
        (" gap = parameter(5.0, 0, 1)\n def decide(self, p): pass", "Brain", "the default 5 is out of range"),
        (" seed = parameter(0.5, 0, 1)\n def decide(self, p): pass", "Brain", "scenes use the name 'seed'"),
        (" body = parameter(0.5, 0, 1)\n def decide(self, p): pass", "Brain", "use this name themselves"),
        (" def decide(self, p): pass", "Player", "plays only games, and this scene needs a Brain"),
        (" pass", "object", "has no class derived"),
    ],
)
@pytest.mark.filterwarnings("ignore:overflow")
def test_a_broken_brain_is_reported_with_its_own_traceback(coded, body, base, message):
    with pytest.raises(UserError, match=message) as caught:
        result_of(load_scene("stalker", coded(body, base)))
    assert "adapters.py" not in str(caught.value)


@pytest.mark.parametrize(
    ("name", "action", "message"),
    [
        ("wumpus", "'mvoe'", "did you mean 'move'"),
        ("wumpus", "9", "a number below 6"),
        ("twisty", "5", "no such exit"),
        ("twisty", "{'exit': 0, 'take': True}", "holds no token"),
        ("twisty", "0.5", "an exit's number"),
        ("hunt", "'west'", "the legal actions are"),
    ],
)
def test_an_illegal_action_is_reported_before_a_body_sets_out(coded, name, action, message):
    with pytest.raises(BrainError, match=f"at action 0, decide returned .*{message}"):
        result_of(load_scene(name, coded(f" def decide(self, p): return {action}", "Player")))


def test_a_scene_file_alone_never_loads_code(tmp_path, write):
    (tmp_path / "mine.py").write_text(
        f"open({str(tmp_path / 'ran')!r}, 'w')\n" + (EXAMPLES / "dodger.py").read_text()
    )
    with pytest.raises(UserError, match=r"never loads; if you trust it, add --brain .*mine\.py:Dodger"):
        load_scene(str(write('brain = "mine.py:Dodger"')))
    for rival in ("mine.py:Dodger,gap=0.5", "mine.py:Dodger/", "mine.py:Dodger/."):
        with pytest.raises(UserError, match="never loads code"):
            load_scene(str(write(f'rivals = ["stalker", "{rival}"]')))
    assert load_scene(str(write('brain = "mine.py:Dodger"')), "wander").brain.name == "wander"
    assert not (tmp_path / "ran").exists()

    spec = f"{tmp_path}/mine.py:Dodger"
    save_scene(load_scene("stairs", f"{spec},gap=0.45"), tmp_path / "saved.toml")
    assert load_scene(str(tmp_path / "saved.toml"), spec).settings.chosen["gap"] == 0.45


@pytest.mark.parametrize(
    ("body", "base", "message"),
    [
        (
            " def decide(self, p):\n  import random\n  return 0.5, random.random()",
            "Brain",
            "the same seed gave two",
        ),
        (
            " seen = []\n def decide(self, p):\n  self.seen.append(1)\n  return 0.5, len(self.seen) % 7",
            "Brain",
            "two results",
        ),
        (
            " def decide(self, p):\n  return p.ranges[:, :2] - p.ranges.mean()",
            "PopulationBrain",
            "others ran beside",
        ),
        (" n = parameter(1, 0, 5)\n def decide(self, p):\n  return 0.5, 1 / self.n", "Brain", "with n = 0"),
    ],
)
def test_the_conformance_check_finds_the_usual_mistakes(coded, body, base, message):
    with pytest.raises(BrainError, match=message):
        check_brain(coded(body, base))


def test_a_file_its_neighbours_and_a_class_reach_the_workers(tmp_path):
    class Local(Brain):
        turn = parameter(0.5, 0, 1)

        def decide(self, percept):
            return 0.5, self.turn + 1 / (self.random.random() < 0.998)

    brains = []
    for folder, turn in (("one", 0.2), ("two", -0.7)):
        (tmp_path / folder).mkdir()
        (tmp_path / folder / "turning.py").write_text(f"TURN = {turn}")
        (tmp_path / folder / "b.py").write_text(
            "import scenes, turning\nclass B(scenes.Brain):\n def decide(self, p): return 0.5, turning.TURN"
        )
        brains.append(f"{tmp_path / folder}/b.py:B")
    entrants = [load_scene("stalker", brain, ticks=150) for brain in brains]
    entrants.append(load_scene("stalker", Local, values={"turn": 0.9}, ticks=150))
    here, there = (compare(entrants, 8, workers=workers) for workers in (1, 2))
    assert [run | {"error": ""} for run in here.runs] == [run | {"error": ""} for run in there.runs]
    assert here.runs[0]["distance"] != here.runs[8]["distance"]
    assert 0 < len(there.failures) < 8 and "ZeroDivisionError" in there.failures[0]["error"]

    packed = pack(entrants[0])
    shutil.rmtree(tmp_path / "one")
    job = Job(0, [RunRequest((), 0)], TimeLimit(10))
    [(_, shipped)] = [each for report in run_packed_job(packed, job) for each in report.ended]
    assert shipped["distance"] == here.runs[0]["distance"]


def test_a_python_brain_is_tuned_and_its_best_scene_runs(tmp_path):
    tuning = tune(
        load_scene("stalker", DODGER, ticks=100), {"gap": None}, budget=150, workers=1, out=tmp_path
    )
    assert load_scene(str(tmp_path / "best.toml"), DODGER).settings.chosen["gap"] == tuning.best["gap"]
    assert "--brain" in (tmp_path / "report.html").read_text()


def test_a_tournament_survives_an_entry_that_prints_and_one_that_is_broken(coded, tmp_path):
    (maps := tmp_path / "maps").mkdir()
    for name in ("a.txt", "b.txt"):
        (maps / name).write_text("size 4\nwumpus 4 4\ngold 2 1")
    chatty = coded(" print('loaded')\n def decide(self, p):\n  print('hello')\n  return 'stop'", "Player")
    entries = [f"--brain={spec}" for spec in (chatty, coded(" def decide(self, p): 1 / 0", "Player"), TIMID)]
    command = [
        sys.executable,
        "-m",
        "scenes",
        "compare",
        "wumpus",
        "--abstract",
        "--seeds=4",
        f"--map={maps}",
        *entries,
    ]
    ran = subprocess.run([*command, "--json"], capture_output=True, text=True)
    assert [run["outcome"] for run in json.loads(ran.stdout)["runs"][::4]] == ["done", "error", "goal"] * 2
    assert "hello" in ran.stderr and "ZeroDivisionError" in ran.stderr
    assert subprocess.run([*command, f"--out={tmp_path / 'out'}"], capture_output=True).returncode == 0
