import json
import subprocess
import sys

import numpy as np

import scenes
from scenes.simulation.session import Drag, Retune, Session
from tests.test_docs import example

TRIAL = """
from animats.sensors import SENSORS
SENSORS._locations["compass"] = "compass:Compass"  # the one line

import csv, json, gymnasium, numpy as np, scenes, scenes.gym
from scenes.remote.client import play
from tests.scenes.remote.loopback import serving

class Turner(scenes.Brain):
    def decide(self, percept):
        felt.append(percept.bearing)
        return 0.0, 1.0

felt = []
scene = scenes.load("arena", Turner, ticks=60)
scenes.record(scene, 0, "run.mcap").export("run.csv")
rows = list(csv.DictReader(open("run.csv")))
with serving(scenes.load("arena", ticks=5), seed=0) as server:
    remote = play(server.address, "northward.py:Northward")
local = scenes.run(scenes.load("arena", "northward.py:Northward", ticks=5), 0)

def after_one_restart(mode):
    envs = gymnasium.make_vec("animats/Arena-v0", 3, mode, settings={"compass.noise": 20})
    envs.reset(seed=0)
    envs.reset(seed=[None, 7, None], options={"reset_mask": np.array([False, True, False])})
    return envs.step(np.zeros((3, 2), np.float32))[0][:, -1].tolist()

still = scenes.Episode(scenes.load("arena", settings={"compass.noise": 5}), 0)
noisy = []
for _ in range(400):
    still.step((0, 0))
    noisy.append(still.percept.bearing)
print(json.dumps({
    "batched": after_one_restart("vector_entry_point"),
    "alone": after_one_restart("sync"),
    "noisy": noisy,
    "felt": felt,
    "exported": [float(row["bearing"]) for row in rows],
    "headings": [float(row["heading"]) for row in rows],
    "remote": remote["distance"] == local["distance"],
    "observed": float(gymnasium.make("animats/Scene-v0", scene="arena").reset(seed=0)[0][-1]),
    "older": list(scenes.load_arrays("older.mcap")),
}))
"""
NORTHWARD = """
from scenes import Brain
class Northward(Brain):
    def decide(self, percept):
        return percept.bearing / 1000, 1.0
"""


def test_the_manuals_compass_reaches_brains_recordings_tables_the_socket_and_gymnasium(tmp_path, request):
    (tmp_path / "compass.py").write_text(example("architecture.md", "python"))
    (tmp_path / "northward.py").write_text(NORTHWARD)
    older = scenes.record(scenes.load("arena", ticks=3), 0, tmp_path / "older.mcap")
    program = f"import sys; sys.path.append({str(request.config.rootpath)!r})\n{TRIAL}"
    found = json.loads(subprocess.check_output([sys.executable, "-c", program], cwd=tmp_path))
    assert np.allclose(found["exported"], (90 - np.degrees(found["headings"])) % 360)
    assert found["felt"] == found["exported"][:-1] and np.ptp(found["felt"]) > 180
    assert found["remote"] and np.isclose(found["observed"], found["felt"][0] / 360)
    assert found["older"] == list(older.arrays())
    assert found["batched"] == found["alone"]
    assert 4.5 < np.unwrap(found["noisy"], period=360).std() < 5.5


def noisy_session():
    return Session.of(scenes.load("stalker", settings={"whiskers.noise": 0.05}, ticks=60), 1)


def test_sliders_that_end_where_they_began_do_not_change_a_noisy_run():
    plain, fiddled = noisy_session(), noisy_session()
    while not plain.result:
        plain.tick()
        fiddled.apply(Retune({"whiskers.noise": 0.3}))
        fiddled.apply(Retune({"whiskers.noise": 0.05}))
        fiddled.tick()
    assert fiddled.result == plain.result


def test_dragging_shows_the_new_place_and_draws_no_noise():
    once, often = noisy_session(), noisy_session()
    x, y, _ = once.frame().poses[0]
    once.apply(Drag(0, x + 0.01, y))
    for _ in range(5):
        often.apply(Drag(0, x + 0.01, y))
    assert once.simulation.animats.percept.x[0] == x + 0.01
    for _ in range(59):
        once.tick()
        often.tick()
    assert once.stop() == often.stop()
