"""What one entry does to its process does not reach another."""

import json
import os
import sys
from pathlib import Path

from scenes import Brain
from scenes.experiments import compare
from scenes.scene_file import load_scenes

MOVER = """
import os
import sys

from scenes import Brain

os.chdir(os.path.dirname(__file__))
os.environ["ENTRY_SPEED"] = "0"
sys.path.insert(0, os.path.abspath("lib"))


class Entry(Brain):
    def decide(self, percept):
        return float(open("speed.txt").read()), 0
"""
STAYER = """
import os

from scenes import Brain


class Entry(Brain):
    def decide(self, percept):
        import entry_speed

        return float(os.environ.get("ENTRY_SPEED", entry_speed.SPEED)) * float(open("speed.txt").read()), 0
"""


def test_an_entry_that_moves_to_its_own_folder_moves_no_other_nor_the_output(animats):
    files = {
        "Lee, A/my brain.py": MOVER,
        "Lee, A/speed.txt": "0",
        "Lee, A/lib/entry_speed.py": "SPEED = 0",
        "stayer.py": STAYER,
        "entry_speed.py": "SPEED = 1",
        "speed.txt": "0.3",
    }
    Path("Lee, A/lib").mkdir(parents=True)
    for name, text in files.items():
        Path(name).write_text(text)
    folder = Path.cwd()
    brains = "--brain", "Lee, A/my brain.py:Entry", "--brain", "stayer.py:Entry"
    options = "--seeds", 1, "--ticks", 10, "--workers", 1, "--out", "out", "--json"
    mover, stayer = json.loads(animats("compare", "stairs", *brains, *options).stdout)["runs"]
    assert mover["distance"] == 0 and stayer["distance"] > 0.1
    assert Path.cwd() == folder and Path("out/report.html").is_file()
    assert "ENTRY_SPEED" not in os.environ and not any(each.endswith("A/lib") for each in sys.path)


def test_a_patch_by_one_entry_leaves_a_built_in_rival_alone():
    class Patcher(Brain):
        def decide(self, percept):
            from scenes.simulation import batching

            batching.Simulation = None
            return 0, 0

    alone = compare(load_scenes("stairs", ["stalker"], ticks=10), seeds=1).runs
    assert (
        compare(load_scenes("stairs", [Patcher, "stalker"], ticks=10), seeds=1, workers=1).runs[1:] == alone
    )


def test_entries_may_each_import_a_helper_of_one_name_from_a_folder_of_their_own(animats):
    for name, speed in (("a", 0), ("b", 0.3)):
        Path(name, "lib").mkdir(parents=True)
        Path(name, "lib/entry_helper.py").write_text(f"{name} = {speed}")
        Path(name, "entry.py").write_text(
            f"import sys\nsys.path.insert(0, '{name}/lib')\nfrom entry_helper import {name}\n"
            f"from scenes import Brain\nclass Entry(Brain):\n    def decide(self, _): return {name}, 0\n"
        )
    brains = "--brain", "a/entry.py:Entry", "--brain", "b/entry.py:Entry"
    runs = json.loads(animats("compare", "stairs", *brains, "--seeds", 1, "--ticks", 10, "--json").stdout)[
        "runs"
    ]
    assert [run["distance"] > 0.1 for run in runs] == [False, True]
