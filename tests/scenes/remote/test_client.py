"""The client, against mock servers that misbehave."""

import socket

import pytest

from scenes.games import GAMES
from scenes.remote import client
from scenes.remote.client import parse_address, play
from scenes.remote.connection import encoded
from scenes.scene_file import load_scene
from tests.scenes.remote.loopback import next_report, scripted, serving
from world.core.errors import UserError

RESULT = {"type": "result", "result": {"outcome": "done"}}
SENSES = {"ranges": [1], "feels": [False], "bumped": False, "x": 0, "y": 0, "heading": 0}


def welcome(game="", brain="stalker", settings=None, **more):
    settings = {"whiskers.count": 1} if settings is None else settings
    fields = {"protocol": 1, "game": game, "brain": brain, "settings": settings, "message_bytes": 10**6}
    return {"type": "welcome", **fields, **more}


def rules(game="", **changes):
    told = GAMES[game].write_rules(load_scene(game).start(0).rules) if game else {"angles": [0], "goal": None}
    return encoded({"type": "rules", "rules": told | changes, "seeds": ["1"], "watched": False})


def percept(given):
    return {"type": "percept", "percept": given}


@pytest.mark.parametrize(
    ("script", "cause"),
    [
        (lambda: [b"SSH-2.0\r\n"], "not valid JSON"),
        (lambda: [b"x" * 2_000_000], "longer than the limit"),
        (lambda: [b'{"type": "wel'], "no whole message came within 0.3 s, 13 bytes into a line"),
        (lambda: [{"type": "error", "message": "\x1b[2J"}], r": \?\[2J$"),
        (lambda: [welcome(protocol=2)], "speaks protocol 1, not 2"),
        (lambda: [welcome("chess")], "the game 'chess', which this release does not know"),
        (lambda: [welcome(settings={"whiskers.count": 10**9})], "out of range"),
        (lambda: [welcome(), rules(angles=[0, 1])], "angles: List should have at most 1 item"),
        (lambda: [welcome(), rules(), percept([SENSES | {"ranges": [1, 1]}])], "percept: 0: ranges"),
        (lambda: [welcome(), rules(), percept([SENSES | {"x": 1e300}])], "percept: 0: x"),
        (lambda: [welcome(), rules(), percept([SENSES] * 2)], "at most 1 item"),
        (lambda: [welcome("wumpus"), rules("wumpus", room={"widths": [1, 10**9]})], "rules: room.widths"),
        (lambda: [welcome("wumpus"), rules("wumpus"), percept(3)], "should have the switches"),
        (lambda: [welcome("hunt"), rules("hunt"), percept(10**6)], "the number of a visible state"),
        (lambda: [welcome("hunt"), rules("hunt", model="model.json")], "model: should be a table"),
    ],
)
def test_a_bad_server_gives_a_clear_error(script, cause, monkeypatch):
    monkeypatch.setattr(client, "MAX_SERVER_MESSAGE_BYTES", 1_000_000)
    with scripted(*script()) as address, pytest.raises(UserError, match=cause):
        play(address, timeout=0.3 if "within" in cause else 60)


def test_no_file_is_taken_from_a_server(write, tmp_path):
    code = write(f"open({str(tmp_path / 'ran')!r}, 'w')", ".py")
    with scripted(welcome(brain=f"{code}:Brain"), rules(), percept([SENSES]), RESULT) as address:
        assert play(address) == RESULT["result"] and not (tmp_path / "ran").exists()
    table = {"lookahead.table": str(write("not a table", ".json"))}
    with scripted(welcome("hunt", "lookahead", table), rules("hunt"), RESULT) as address:
        assert play(address) == RESULT["result"]


def test_a_brain_that_fails_is_reported_with_its_own_traceback_and_forfeits(write):
    code = write("from scenes import Brain\nclass Bad(Brain):\n    def decide(self, percept): 1 / 0\n", ".py")
    with serving(load_scene("arena")) as server:
        with pytest.raises(UserError, match=r"(?s)failed at tick 0:\nTraceback.*ZeroDivisionError"):
            play(server.address, f"{code}:Bad")
        assert next_report(server).result["outcome"] == "forfeit"


def test_a_results_text_is_sanitized():
    with scripted(welcome(), rules(), {"type": "result", "result": {"\a": "\x1b[2J"}}) as address:
        assert play(address) == {"?": "?[2J"}


def test_the_idle_step_runs_until_the_percept_comes(write):
    code = write(
        "from scenes import Player\n"
        "class Ponderer(Player):\n"
        "    idled = 0\n"
        "    def decide(self, percept):\n"
        "        return 'left' if self.idled < 3 else 'stop'\n"
        "    def idle(self, interrupted):\n"
        "        while not interrupted():\n"
        "            pass\n"
        "        self.idled += 1\n",
        ".py",
    )
    with serving(load_scene("wumpus", abstract=True)) as server:
        assert play(server.address, f"{code}:Ponderer")["actions"] == 4


def test_addresses():
    assert parse_address(" localhost:7000") == ("localhost", 7000)
    assert parse_address("[::1]:80") == ("::1", 80)
    for text in ("localhost", "7000", ":7000", "host:0", "host:70000", "http://host:80", "::1:80"):
        with pytest.raises(UserError, match="HOST:PORT"):
            parse_address(text)


def test_no_server():
    with socket.socket() as deaf:
        deaf.bind(("127.0.0.1", 0))
        with pytest.raises(UserError, match="cannot connect"):
            play(deaf.getsockname())
