"""The web page, in a real browser."""

from html import escape

import numpy as np
import pytest

from scenes.export import export, html, html_frames, web_page
from scenes.picture import palette
from tests.scenes.export.conftest import HOSTILE
from tests.scenes.export.looking import body_in, in_metres, like


@pytest.fixture
def show(browser, tmp_path):
    """Opens a recording's page, which must then raise no error and fetch nothing."""

    def show(recording, screen=(), **options):
        (path,) = export(recording, tmp_path / "run.html", **options)
        browser.open(path, *screen)
        browser.wait_for("document.body.dataset.ready")
        browser.press("Home")

    yield show
    assert not browser.errors and len(browser.events_of("Network.requestWillBeSent")) == 1


def text(browser, selector):
    return browser.value(f"document.querySelector('{selector}').textContent")


def test_seeking_puts_the_body_where_it_was(show, browser, straight):
    show(straight)
    for across in (0.8, 0.3):
        browser.click("#timeline", across)
        tick = round(10 * float(text(browser, "#clock").split()[0]))
        assert tick == pytest.approx(100 * across, abs=2) and text(browser, "#words") == "go"
        assert body_in(browser.screenshot()) == pytest.approx(straight.frame(tick).poses[0, :2], abs=0.05)


def test_it_plays_to_the_end_and_pauses(show, browser, straight):
    show(straight, speed=20)
    before = body_in(browser.screenshot())
    browser.click("#play")
    browser.wait_for("document.querySelector('#clock').textContent == '10.0 s'")
    assert body_in(browser.screenshot())[0] > before[0] + 3 and text(browser, "#words") == "Time is up"
    assert browser.value("document.querySelector('#play').ariaPressed") == "false"


def test_keys_buttons_and_marks_move_through_time(show, browser, with_inputs):
    show(with_inputs, start=1)
    for keys, clock in (("ArrowRight", 1.1), ("]", 2), ("] ]", 5), ("[ ArrowLeft", 3.9), ("End ]", 6)):
        browser.press(*keys.split())
        assert text(browser, "#clock") == f"{clock:.1f} s"
    for selector, clock in (("#back", 5.9), ("#marks .drag", 4), ("#forward", 4.1)):
        browser.click(selector)
        assert text(browser, "#clock") == f"{clock:.1f} s"
    picture = browser.screenshot()
    x, y = in_metres(like(picture, palette.TRAIL, 90), like(picture, palette.FLOOR)).T
    assert not ((abs(y - 2.5) < 1) & (abs(x - 5) < 4.5)).any(), "no trail crosses the drag"
    browser.press("+", "+", "-", " ")
    assert browser.value("document.querySelector('#speed').value") == "2"
    browser.wait_for("document.querySelector('#clock').textContent != '4.1 s'")


@pytest.mark.parametrize("scene", ["explore", "crowd", "board", "twisty"])
def test_a_scene_changes_with_time_and_fits_a_phone(show, browser, recorded, scene):
    show(recorded(scene, 40), screen=(360, 700, True))
    picture = "document.querySelector('canvas').toDataURL()"
    first = browser.value(picture)
    browser.press("End")
    assert browser.value(picture) != first and browser.value("document.body.scrollWidth") == 360
    browser.press("Home")
    assert browser.value(picture) == first


def test_a_long_run_is_thinned_and_says_so(show, browser, recorded, monkeypatch):
    recording = recorded("explore", 100)
    monkeypatch.setattr(html_frames, "_MAX_FRAMES", 15)
    whole = len(web_page(recording))
    monkeypatch.setattr(html, "_BELIEF_BYTES", 1)
    assert len(web_page(recording)) < whole
    show(recording)
    browser.press("ArrowRight")
    assert text(browser, "#clock") == "0.7 s" and "one tick in 7" in text(browser, "aside")
    browser.press("End")
    assert text(browser, "#clock") == "10.0 s"


def test_names_stay_text(show, browser, hostile):
    show(hostile)
    browser.press("ArrowRight")
    assert text(browser, "#words") == HOSTILE == text(browser, "aside p")
    assert "<script>'\"&" in text(browser, "h1") and browser.value("window.ran") is None


def test_it_plays_inside_a_notebooks_frame(browser, straight, tmp_path):
    frame = f'<iframe srcdoc="{escape(web_page(straight, speed=30))}" width="900" height="600"></iframe>'
    (path := tmp_path / "notebook.html").write_text(f"<meta charset=utf-8>{frame}", encoding="utf-8")
    browser.open(path)
    browser.wait_for("frames[0].document.querySelector('#clock')?.textContent == '10.0 s'")
    assert not browser.errors and np.allclose(
        body_in(browser.screenshot()), straight.frame(100).poses[0, :2], atol=0.05
    )
