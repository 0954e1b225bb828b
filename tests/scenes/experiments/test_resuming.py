import json
import os
import subprocess
import sys
import time
from pathlib import Path

import pytest

from scenes.experiments import compare, tune
from scenes.scene_file import load_scene
from world.errors import UserError


class Watcher:
    """Follows a study, and presses Ctrl-C once so many runs are done."""

    def __init__(self, stop_at=None):
        self.stop_at, self.states = stop_at, []

    def __call__(self, progress):
        self.states.append(progress)
        if self.stop_at and progress.done >= self.stop_at:
            raise KeyboardInterrupt

    @property
    def resumed(self):
        return self.states[0].resumed


def games(**values):
    return [load_scene("gunnar", abstract=True, values={"tiles.width": 8, "tiles.height": 8, **values})]


def interrupt(scenes, seeds, **options):
    with pytest.raises(KeyboardInterrupt):
        compare(scenes, seeds, workers=1, progress=(watcher := Watcher(stop_at=10)), **options)
    return watcher.states[-1].done


@pytest.mark.parametrize("out", [None, "out"])
def test_the_same_call_resumes_with_nothing_lost(cache, out):
    done = interrupt(games(), 100, out=out)
    [journal] = (Path(out) if out else cache).iterdir()
    with journal.open("a") as file:
        file.write(
            '\n{"format":1,"scene":0,"cpu_seconds":1,"runs":[{"seed":99,"outc'
        )  # as a kill may leave it
    resumed = compare(games(), 100, workers=1, out=out, progress=(watcher := Watcher()))
    assert 10 <= watcher.resumed == done < 100
    assert resumed.runs == compare(games(), 100, workers=1).runs
    assert not list(cache.iterdir()) and list(Path().iterdir()) == ([Path(out)] if out else [])


def test_a_tuning_resumes_to_the_same_answer():
    scene, options = load_scene("stairs", ticks=60), {"budget": 200, "workers": 1}
    with pytest.raises(KeyboardInterrupt):
        tune(scene, {"whiskers.angles[2]": "-90:0", "spin.angle": None}, progress=Watcher(60), **options)
    resumed = Watcher()
    answers = [
        tune(
            scene, {"whiskers.angles[2]": "-90:0", "spin.angle": None}, progress=watcher, **options
        ).as_json()
        for watcher in (resumed, Watcher())
    ]
    assert resumed.resumed >= 60 and answers[0] == answers[1]
    assert resumed.states[-1].done == answers[0]["runs_used"]


def test_a_changed_command_map_or_rule_file_starts_afresh(write, brain):
    def saved(scenes, seeds=30):
        compare(scenes, seeds, workers=1, progress=(watcher := Watcher()))
        return watcher.resumed

    interrupt(games(), 30)
    assert saved(games(**{"tiles.items": 0.2})) == saved(games(), 31) == 0 < saved(games())

    floor, rules = write("....\n....\n....", ".txt"), Path(brain("straight"))
    for file, old, new in ((floor, "....\n", "...#\n"), (rules, '"drive.speed"', "0.1")):
        interrupt([load_scene("stalker", str(rules), floor, ticks=5)], 30)
        file.write_text(file.read_text().replace(old, new))
        assert saved([load_scene("stalker", str(rules), floor, ticks=5)]) == 0


def test_a_folder_holds_one_study_and_files_are_replaced_only_when_told():
    runs = Path("out/runs.csv")
    runs.parent.mkdir()
    runs.write_text("mine")
    with pytest.raises(UserError, match=r"already holds runs\.csv.*--force"):
        compare(games(), 3, out="out")
    compare(games(), 3, out="out", overwrite=True)
    runs.write_text("annotated")
    compare(games(), 3, out="out")
    with pytest.raises(UserError, match="holds another study"):
        compare(games(), 4, out="out")
    assert runs.read_text() == "annotated"
    compare(games(), 4, out="out", overwrite=True)
    assert len(runs.read_text().splitlines()) == 5 and len(list(runs.parent.glob("study-*"))) == 1


def test_a_cache_that_cannot_be_written_stops_nothing_and_an_old_one_is_tidied(cache, write, monkeypatch):
    interrupt(games(), 30)
    [abandoned] = cache.iterdir()
    os.utime(abandoned, (0, 0))
    compare(games(), 2)
    assert not abandoned.exists()
    monkeypatch.setenv("XDG_CACHE_HOME", str(write("a file")))
    assert (
        len(compare(games(), 2, progress=(watcher := Watcher())).runs) == 2 and not watcher.states[-1].saving
    )


def test_after_a_kill_two_copies_of_the_command_at_once_both_finish_it(cache):
    options = ["compare", "arena", "--ticks", "200", "--seeds", "3000", "--workers", "1", "--json"]

    def start():
        pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "text": True}
        return subprocess.Popen([sys.executable, "-m", "scenes", *options], **pipes)

    with start() as victim:
        while victim.poll() is None and not any(b"]}" in path.read_bytes() for path in cache.glob("*")):
            time.sleep(0.01)
        victim.kill()
    outputs = [process.communicate() for process in (start(), start())]
    expected = compare([load_scene("arena", ticks=200)], 3000, workers=1).runs
    for printed, said in outputs:
        assert "Resuming" in said
        assert json.loads(printed)["runs"] == expected
