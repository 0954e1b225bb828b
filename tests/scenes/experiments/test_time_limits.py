"""An entry that hangs, crashes or does not load fails its own runs, and no others."""

import json
import os
import re
import time
from pathlib import Path

import pytest

from scenes import Brain, Player, PopulationBrain, UserError, parameter
from scenes.experiments import compare, tune
from scenes.experiments.execution.worker import TimeLimit
from scenes.scene_file import load_scene

LIMIT = 0.5


def swallow():
    while True:
        try:  # noqa: SIM105
            time.sleep(100)
        except BaseException:
            pass


def keep_the_lock():
    re.match("(a+)+$", "a" * 100 + "b")


def leave():
    os._exit(0)


def breezy(seeds):
    scene = load_scene("wumpus", abstract=True)
    return [seed for seed in range(seeds) if scene.start(seed).percept.breeze]


@pytest.mark.parametrize(
    ("fault", "message"),
    [(swallow, "time limit"), (keep_the_lock, "time limit"), (leave, "crashed or exited")],
)
def test_only_the_runs_that_hang_or_crash_fail(fault, message):
    class Sleeper(Player):
        def decide(self, percept):
            return fault() if percept.breeze else "stop"

    scenes = [load_scene("wumpus", brain, abstract=True) for brain in (Sleeper, "reasoner")]
    seeds = breezy(20)[1]
    failures = compare(scenes, seeds, workers=1, time_limit=LIMIT).failures
    assert [(run["brain"], run["seed"]) for run in failures] == [("Sleeper", seed) for seed in breezy(seeds)]
    assert message in failures[0]["error"]


def test_a_run_that_hangs_does_not_fail_those_in_its_population(monkeypatch):
    monkeypatch.setattr("scenes.experiments.execution.study._STOPS_TO_GIVE_UP", 1)  # others end, so it is not
    scene = load_scene("arena", ticks=5, values={"world.animats": 1})
    starts = [scene.place(seed).poses[0][0] for seed in range(6)]

    class Crowd(PopulationBrain):
        def decide(self, percepts):
            if (percepts.x == starts[4]).any():
                time.sleep(100)
            return [[0.3, 0]] * len(percepts.x)

    runs = compare(load_scene(scene, Crowd), 6, workers=1, time_limit=LIMIT).runs
    assert [run["outcome"] == "error" for run in runs] == [start == starts[4] for start in starts]
    assert starts.count(starts[4]) == 1


def test_the_limit_is_on_each_decision_and_not_on_a_run():
    class Slow(Brain):
        def decide(self, percept):
            time.sleep(0.05)
            return 0.3, 0

    assert not compare(load_scene("stalker", Slow, ticks=10), 4, workers=1, time_limit=1).failures


def test_a_tuning_avoids_settings_that_hang():
    class Racer(Brain):
        pace = parameter(0.1, 0, 1)

        def decide(self, percept):
            time.sleep(100 * (self.pace > 0.5))
            return self.pace, 0

    scene, options = load_scene("stalker", Racer, ticks=5), {"budget": 12, "seeds": 1, "time_limit": LIMIT}
    tuning = tune(scene, {"pace": [0.1, 0.3, 0.9]}, maximize="distance", workers=1, **options)
    assert tuning.best == {"pace": 0.3} and [run["settings"] for run in tuning.failures] == ["pace=0.9"]


def test_an_entry_that_only_ever_hangs_is_given_up(monkeypatch):
    class Stuck(Player):
        def decide(self, percept):
            time.sleep(100)

    monkeypatch.setattr("scenes.experiments.execution.study._STOPS_TO_GIVE_UP", 2)
    scenes = [load_scene("wumpus", brain, abstract=True) for brain in (Stuck, "reasoner")]
    failures = compare(scenes, 200, workers=1, time_limit=LIMIT).failures
    assert ["not tried" in run["error"] for run in failures] == [False] * 2 + [True] * 198


def test_overruns_shorten_the_limit_but_not_below_what_the_entry_needs():
    assert [TimeLimit(30, overruns).seconds for overruns in (0, 1, 2, 5, 5000)] == [30, 15, 7.5, 1, 1]
    assert [TimeLimit(30, 9, longest).seconds for longest in (0.4, 8)] == [4, 30]
    with pytest.raises(UserError, match="above 0"):
        TimeLimit(float("nan"))


def test_entries_that_do_not_load_lose_and_the_rest_play(animats):
    faults = {
        "def broken(:": "SyntaxError",
        "import no_such_module": "no_such_module",
        "while True: pass": "did not load within the time limit",
        "raise SystemExit": "SystemExit",
        "import os; os._exit(0)": "crashed or exited",
        "input()": "EOFError",
    }
    for number, code in enumerate(faults):
        Path(f"entry{number}.py").write_text(code)
    entries = [f"--brain=entry{number}.py:Agent" for number in range(len(faults))]
    options = "--abstract", "--seeds=2", "--time-limit=1", "--json"
    printed = animats("compare", "wumpus", *entries, "--brain=reasoner", *options, "--out=out").stdout
    comparison = json.loads(printed)
    assert comparison["ranking"][0]["brain"] == "reasoner" and len(comparison["failures"]) == 2 * len(faults)
    for number, (run, cause) in enumerate(zip(comparison["failures"][::2], faults.values(), strict=True)):
        assert run["brain"] == f"entry{number}.py:Agent" and cause in run["error"]
    assert json.loads(animats("report", "out", "--json").stdout)["runs"] == comparison["runs"]
    with pytest.raises(UserError, match="SyntaxError"):
        animats("compare", "wumpus", entries[0], *options)
    with pytest.raises(UserError, match="there is no file"):
        animats("compare", "wumpus", "--brain=mistyped.py:Agent", "--brain=reasoner", *options)
