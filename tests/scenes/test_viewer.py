"""The viewer in a real window under Xvfb, worked by real key and pointer events from xdotool."""

import json
import os
import shutil
import subprocess
import sys
import time

import numpy as np
import pytest

from scenes.picture import palette
from scenes.scene_file import load_scene
from scenes.viewer.playback import Playback
from world.percepts import Touch


@pytest.fixture(scope="module")
def display():
    if not (shutil.which("Xvfb") and shutil.which("xdotool")):
        assert not os.environ.get("CI"), "CI must install Xvfb and xdotool"
        pytest.skip("needs Xvfb and xdotool")
    command = ["Xvfb", "-displayfd", "1", "-screen", "0", "1500x960x24", "-nolisten", "tcp", "-noreset"]
    with subprocess.Popen(command, stdout=subprocess.PIPE) as server, pytest.MonkeyPatch.context() as patch:
        patch.setenv("DISPLAY", f":{int(server.stdout.readline())}")
        yield
        server.terminate()


class User:
    def __init__(self, scene):
        from scenes.viewer.window import ViewerWindow

        self.viewer = ViewerWindow(Playback(scene, 0))
        self.window, self.screen, self.playback = self.viewer.window, self.viewer.screen, self.viewer.playback
        self.do("windowfocus", self.window._window, *self.to(700, 400))

    def do(self, *arguments):
        subprocess.run(["xdotool", *map(str, arguments)], check=True)
        time.sleep(0.05)
        self.window.dispatch_events()
        self.wait(0)

    def wait(self, seconds):
        for _ in range(round(seconds / 0.05)):
            self.viewer.update(0.05)
        self.window.switch_to()
        self.viewer.refresh_panels()
        self.viewer.on_draw()

    def to(self, x, y):
        return "mousemove", "--window", self.window._window, round(x), round(self.window.height - y)

    def drag(self, start, end):
        self.do(*self.to(*start), "mousedown", 1)
        self.do(*self.to(*end))
        self.do("mouseup", 1)

    def slider(self, key):
        return next(slider for slider in self.screen.sliders if slider.parameter.key == key)

    def where(self, point):
        return self.screen.camera.to_screen(np.array(point))

    def pixels_of(self, colour):
        """How many pixels of the world's view have this colour."""
        import pyglet

        image = pyglet.image.get_buffer_manager().get_color_buffer().get_image_data()
        pixels = np.frombuffer(image.get_bytes("RGBA"), np.uint8).reshape(image.height, image.width, 4)
        left, bottom, right, top = map(int, self.screen.view)
        return int((np.abs(pixels[bottom:top, left:right, :3] - np.array(colour[:3])) < 4).all(axis=2).sum())


@pytest.fixture
def watching(display, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    users = []

    def watching(*arguments, **options):
        users.append(User(load_scene(*arguments, **options)))
        return users[-1]

    yield watching
    for user in users:
        user.window.close()


def test_pause_step_speed_and_restart(watching):
    user = watching("stalker")
    user.wait(1.05)
    assert user.playback.frame.tick == 10
    user.do("key", "space")
    user.wait(1)
    user.do("key", "period", "period")
    assert user.playback.frame.tick == 12
    user.do("key", "plus", "plus", "minus", "space")
    user.wait(1)
    assert user.playback.frame.tick in (32, 33)
    user.do("key", "r")
    assert (user.playback.frame.tick, user.playback.seed) == (0, 0)
    user.do("key", "n")
    assert user.playback.seed == 1


def test_the_world_the_whiskers_and_the_firing_rule_are_shown(watching):
    user = watching("stairs", values={"world.start": [0.6, 3.9, 90]})
    user.wait(0.2)
    for colour in (palette.FLOOR, palette.DROP, palette.BODY, palette.WHISKERS[Touch.WALL]):
        assert user.pixels_of(colour) > 10
    texts = {getattr(shape, "text", ""): shape for shape in user.screen.interface_shapes()}
    thought = user.playback.frame.thought
    assert [name for name in thought.rules if texts[name].colour == palette.PANEL] == [
        thought.rules[thought.firing]
    ]
    assert {"following", "SPIN COUNTER", "raw", "smoothed"} <= texts.keys()


def test_sliders_act_mid_run_and_are_saved_without_overwriting(watching, tmp_path):
    user = watching("stalker")
    user.wait(1.05)
    count, release = user.slider("whiskers.count"), user.slider("spin.release")
    user.drag((count.x_of(13), count.y), (count.x_of(4), count.y))
    user.do(*user.to(release.right - 10, release.y), "click", 1)
    user.wait(1)
    assert user.playback.frame.ranges.shape == (1, 4) and user.playback.frame.tick == 20
    user.do("key", "s", "s")
    assert sorted(path.name for path in tmp_path.iterdir()) == ["stalker-tuned-2.toml", "stalker-tuned.toml"]
    saved = load_scene("stalker-tuned.toml").settings.chosen
    assert (saved["whiskers.count"], saved["spin.release"], saved["whiskers.noise"]) == (4, False, 0.01)


def test_every_slider_can_go_to_both_ends(watching):
    user = watching("arena")
    for slider in user.screen.sliders:
        for x in (slider.right, slider.left):
            user.screen.press(x, slider.y)
            user.screen.held = None
            user.wait(0.1)
        if not isinstance(slider.parameter.default, bool | str):
            assert np.all(np.equal(user.playback.scene.settings[slider.parameter], slider.parameter.low))


def test_pan_zoom_follow_and_fit(watching):
    user = watching("stairs")
    home = user.where((3, 3))
    user.drag((1000, 720), (950, 700))
    assert user.where((3, 3)) == pytest.approx(home - (50, 20))
    under_pointer, zoom = user.screen.camera.to_world(950, 700), user.screen.camera.zoom
    user.do("click", 4)
    assert user.screen.camera.zoom > zoom and user.where(under_pointer) == pytest.approx((950, 700), abs=1)
    user.do("key", "f")
    user.wait(3)
    left, bottom, right, top = user.screen.view
    assert user.where(user.playback.shown_frame().poses[0, :2]) == pytest.approx(
        ((left + right) / 2, (bottom + top) / 2)
    )
    user.do("key", "0")
    assert user.where((3, 3)) == pytest.approx(home)


def test_an_animat_can_be_dragged_but_not_into_a_drop(watching):
    user = watching("stairs", values={"world.start": [6, 3]})
    user.drag(user.where((6, 3)), user.where((12, 6)))
    user.drag(user.where((12, 6)), user.where((12, 1)))
    assert user.playback.frame.poses[0, :2] == pytest.approx((12, 6), abs=0.03)
    user.wait(1.05)
    assert user.playback.simulation.measured(0)["distance"] < 0.5
    assert user.playback.frame.poses[0, 0] == pytest.approx(12.4, abs=0.1)


def test_a_human_drives_and_sees_only_what_is_sensed(watching):
    user = watching("stairs", "human", values={"world.start": [6, 3, 90]})
    assert user.pixels_of(palette.FLOOR) == user.pixels_of(palette.DROP) == 0
    user.do("keydown", "Left")
    user.wait(0.3)
    user.do("keyup", "Left")
    user.wait(1)
    assert 2 < user.playback.frame.poses[0, 2] < 2.7
    user.do("keydown", "Up")
    user.wait(10)
    user.do("keyup", "Up", "key", "v")
    assert user.playback.result()["outcome"] == "dead"
    assert user.pixels_of(palette.FLOOR) > 1000


def test_help_panels_selection_and_a_small_window(watching):
    user = watching("crowd")
    floor = user.pixels_of(palette.FLOOR)
    user.do("key", "h")
    assert user.pixels_of(palette.FLOOR) < floor / 10
    user.do("key", "Escape", "Tab", "Tab")
    assert not user.screen.show_help and user.playback.frame.selected == 2
    user.do("windowsize", user.window._window, 900, 540)
    assert user.screen.width == 900 and "drive.force" not in [
        slider.parameter.key for slider in user.screen.sliders
    ]
    user.do(*user.to(100, 300), "click", "--repeat", 12, "--delay", 1, 5)
    assert user.slider("drive.force")
    user.do("key", "p")
    assert not user.screen.sliders


def test_the_command_opens_a_window_and_gives_the_headless_result(display):
    command = [sys.executable, "-m", "scenes", "run", "stalker", "--ticks", "10", "--json"]
    watched, headless = (
        subprocess.check_output(command + more, timeout=120) for more in ([], ["--headless"])
    )
    assert json.loads(watched) == json.loads(headless)
