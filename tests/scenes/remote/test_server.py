"""The server among good and bad agents."""

import json
import re
import socket
import time
import zlib
from base64 import b64encode
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, suppress

import pytest

from scenes.recording.reader import Recording
from scenes.recording.verify import first_difference
from scenes.remote.client import play
from scenes.remote.limits import MAX_PENDING, Limits
from scenes.remote.server import listen
from scenes.scene_file import load_scene
from tests.scenes.remote.loopback import TIMEOUT, RawClient, locally, next_report, serving
from world.core.errors import UserError
from world.core.rng import stream_seed

STILL = [[0, 0]]


@pytest.fixture(scope="module")
def arena():
    return load_scene("arena", ticks=20)


@pytest.fixture(scope="module")
def wumpus():
    return load_scene("wumpus", abstract=True)


def action_line(action=STILL, **more):
    return json.dumps({"type": "action", "action": action, **more}).encode() + b"\n"


BOMB = b64encode(zlib.compress(b"1" * 5_000_000)).decode()
BAD_LINES = {
    b"hello?\n": "not valid JSON",
    b"\xff\xfe\x00\n": "not valid JSON",
    b"[" * 100_000 + b"\n": "recursion limit",
    b'{"type": "action", "action": [[NaN, 0]]}\n': "not valid JSON",
    b'{"type": "action", "action": [[1e999, 0]]}\n': "two finite numbers",
    b"[1, 2]\n": 'with a "type"',
    b'{"type": "join"}\n': "should be 'action', not 'join'",
    b"x" * 1_500_000: "longer than the limit of 1,000,000 bytes",
    action_line("fast"): "a list with",
    action_line([[0, 0], [0, 0]]): "one command for each",
    action_line(reasons="x"): "did you mean 'reason'",
    action_line(marks={"width": 2, "cells": "123"}): "in rows of",
    action_line(marks={"width": 1000, "deflated": BOMB}): "the limit is 4,000,000 cells",
    action_line(marks={"route": [[0, 0]] * 30_000}): "at most 20000 items",
    action_line(marks={"graph": {"labels": [""], "links": [[0, 1]]}}): "numbered from 0 to 0",
}


def misbehave(server, line):
    with RawClient(server) as client:
        client.join(name="bad")
        client.socket.sendall(line)
        return client.receive()["result"]


def test_32_agents_finish_while_others_send_garbage_stall_or_vanish(tmp_path):
    scene, brains = load_scene("crowd", ticks=15, values={"world.animats": 3}), ["stalker", "wander"] * 16
    options = {"limits": Limits(connections=80, idle_seconds=TIMEOUT), "record": tmp_path / "run.mcap"}
    with serving(scene, **options) as server, ExitStack() as stack, ThreadPoolExecutor(64) as pool:
        stalled, silent = stack.enter_context(RawClient(server)), stack.enter_context(RawClient(server))
        stalled.join(name="stalled")
        silent.socket.sendall(b'{"type": "hel')
        good = [pool.submit(play, server.address, brain) for brain in brains]
        bad = [pool.submit(misbehave, server, line) for line in BAD_LINES]
        for last_words in (b"", b'{"type": "act'):
            with RawClient(server) as vanishing:
                vanishing.join(name="vanished")
                vanishing.socket.sendall(last_words)
        results = [each.result() for each in good]
        assert {each.result()["outcome"] for each in bad} == {"forfeit"}
        reports = [next_report(server) for _ in range(32 + len(bad) + 2)]
        assert server.reports.empty()
        stalled.send(type="action", action=None)
        reports.append(next_report(server))
    for brain, result in zip(brains, results, strict=True):
        assert result == locally(load_scene(scene, brain), result["seed"])
    assert len({ending.recording for ending in reports}) == len(reports)
    for ending in reports:
        assert Recording(ending.recording).result.items() <= ending.result.items()
    others = [(each.result["brain"], each.result["outcome"]) for each in reports if "error" in each.result]
    assert set(others) == {("bad", "forfeit"), ("vanished", "forfeit"), ("stalled", "forfeit")}


def test_each_bad_line_is_named(arena):
    with serving(arena) as server:
        for line, cause in BAD_LINES.items():
            assert cause in misbehave(server, line)["error"]


def test_a_forfeits_recording_verifies(wumpus, tmp_path):
    with serving(wumpus, record=tmp_path / "run.mcap") as server, RawClient(server) as client:
        client.join()
        client.ask(type="action", action="left")
        result = client.ask(type="action", action="jump")["result"]
    assert (result["outcome"], result["actions"]) == ("forfeit", 1) and "unknown action" in result["error"]
    recording = Recording(tmp_path / "run.mcap")
    assert recording.result["outcome"] == "forfeit" and first_difference(recording) is None


def test_lines_may_be_typed_as_people_type_them(wumpus):
    with serving(wumpus) as server, RawClient(server) as client:
        client.socket.sendall(b'\xef\xbb\xbf{"type": "hello", "protocol": 1}\r\n\r\n \n\t{"type": "jo')
        client.socket.sendall(b'in"}\r\n{"type": "action", "action": "stop"}\r\n')
        assert [client.receive()["type"] for _ in range(4)] == ["welcome", "rules", "percept", "result"]


@pytest.mark.parametrize("trickle", [b"", b"x", b"\n"])
def test_a_trickle_of_bytes_buys_no_time(arena, trickle):
    with serving(arena, limits=Limits(idle_seconds=0.3)) as server, RawClient(server) as client:
        client.socket.sendall(b'{"type": "hello", "protocol": 1}\n{"type": "join"}\n')
        with suppress(OSError):
            while server.reports.empty():
                client.socket.sendall(trickle)
                time.sleep(0.02)
        assert "no whole message came within 0.3 s" in next_report(server).result["error"]


def test_an_agent_that_never_reads_forfeits():
    scene = load_scene("arena", ticks=10**6, values={"whiskers.count": 360})
    with serving(scene, limits=Limits(idle_seconds=0.3)) as server, RawClient(server) as client:
        client.socket.sendall(b'{"type": "hello", "protocol": 1}\n{"type": "join"}\n')
        with suppress(OSError):
            while server.reports.empty():
                client.socket.sendall(action_line() * 1000)
        assert "left unread" in next_report(server).result["error"]


def test_tokens(wumpus):
    with serving(wumpus, token="sésame", runs=1) as server:
        for wrong in ("", "sesame", "sésame2"):
            with pytest.raises(UserError, match="the token is missing or wrong"):
                play(server.address, token=wrong)
        assert "error" not in play(server.address, token="sésame\r\n")


@pytest.mark.parametrize("token", ["", " "])
def test_any_address_but_loopback_needs_a_token(token, monkeypatch):
    monkeypatch.setattr(socket, "create_server", lambda address, **options: address)
    with pytest.raises(UserError, match="a token is required"):
        listen("0.0.0.0", 0, token)
    assert listen("0.0.0.0", 0, "secret") == ("0.0.0.0", 0)
    assert listen("127.0.0.1", 0, token) == ("127.0.0.1", 0)


def test_a_port_that_is_taken():
    with listen("127.0.0.1", 0, "") as first, pytest.raises(UserError, match="already in use"):
        listen(*first.getsockname(), "")


def test_another_protocol_is_named_before_anything_else(wumpus):
    with serving(wumpus) as server, RawClient(server) as client:
        assert "speaks protocol 1, not 2" in client.ask(type="hello", protocol=2, novelty=True)["message"]


def test_pending_connections_do_not_fill_the_server_and_time_out(wumpus):
    with (
        serving(wumpus, "secret", Limits(connections=1, hello_seconds=TIMEOUT)) as server,
        ExitStack() as stack,
    ):
        pending = [stack.enter_context(RawClient(server)) for _ in range(MAX_PENDING + 10)]
        assert "error" not in play(server.address, token="secret")
        assert "too many connections" in pending[0].receive()["message"]
    with serving(wumpus, limits=Limits(hello_seconds=0.1)) as server, RawClient(server) as client:
        assert "within 0.1 s" in client.receive()["message"]


def test_connections_and_runs_are_limited_and_a_wrong_brain_spends_no_run(wumpus):
    with serving(wumpus, limits=Limits(connections=1), runs=2) as server:
        with RawClient(server) as seated:
            seated.join()
            with pytest.raises(UserError, match="the server is full"):
                play(server.address)
            seated.finish("stop")
        play(server.address)
        assert server.host.finished.is_set()
        with pytest.raises(UserError, match="all the runs"):
            play(server.address)
    with serving(wumpus, runs=1) as server:
        with pytest.raises(UserError, match="does not play the game 'wumpus'"):
            play(server.address, "stalker")
        with pytest.raises(UserError, match="is the server's to set"):
            play(server.address, "reasoner,cave.pits=0")
        assert "error" not in play(server.address)


@pytest.mark.parametrize(
    ("name", "action"), [("explore", STILL), ("caves", "left"), ("twisty", 0), ("gunnar", "left")]
)
def test_nothing_of_the_world_is_told_before_the_end(name, action):
    scene = load_scene(name, abstract=name != "explore", ticks=3)
    with serving(scene) as server, RawClient(server) as client:
        told = [*client.join(), client.ask(type="action", action=action)]
        seed = client.finish(action)["seed"]
    text = json.dumps(told)
    assert not re.search(rf'{seed}|"(world|maze|tiles|cave|crate)\.|"(score|map|scene|seed|ticks)"', text)
    assert told[1]["seeds"] == [str(stream_seed(seed, "brain"))]


def test_nothing_that_an_agent_is_sent_depends_on_a_fixed_seed_but_its_percepts(wumpus):
    told = []
    for seed in (5, 6):
        with serving(wumpus, seed=seed, share_seed=False) as server:
            with RawClient(server) as client:
                client.ask(type="hello", protocol=1)
                told.append(client.ask(type="join"))
            next_report(server)
            assert play(server.address) == locally(wumpus, seed) | {"seed": None}
            assert next_report(server).result["seed"] == seed
    assert told[0] == told[1]


def test_each_run_draws_a_seed_too_large_to_search_for(wumpus):
    seeds = []
    for _ in range(2):
        with serving(wumpus) as server:
            seeds += [play(server.address)["seed"] for _ in range(3)]
    assert len(set(seeds)) == 6 and max(seeds) > 10**16


def test_an_agents_words_cannot_command_a_terminal(wumpus, tmp_path):
    with serving(wumpus, record=tmp_path / "run.mcap") as server, RawClient(server) as client:
        client.join(name="\x1b[2Jevil\n\u202e" + "x" * 5000)
        client.ask(type="action", action="left", reason="\x9b31m\a")
        result = client.ask(type="action", action="\x1b]0;")["result"]
    texts = result["brain"], result["error"], Recording(tmp_path / "run.mcap").frame(1).status.reason
    assert all(text.isprintable() and 0 < len(text) <= 200 for text in texts)


def test_recordings_never_overwrite(wumpus, tmp_path):
    (tmp_path / "run-2.mcap").write_text("mine")
    with serving(wumpus, record=tmp_path / "run.mcap") as server:
        names = [play(server.address) and next_report(server).recording.name for _ in range(3)]
    assert names == ["run.mcap", "run-3.mcap", "run-4.mcap"]
    assert (tmp_path / "run-2.mcap").read_text() == "mine"


def test_a_failure_of_the_server_tells_the_agent_no_secret(wumpus, tmp_path):
    with serving(wumpus, record=tmp_path / "gone" / "run.mcap") as server:
        with pytest.raises(UserError, match=r"no fault of the agent$"):
            play(server.address)
        assert "does not exist" in next_report(server).failure


@pytest.mark.parametrize(
    ("report", "measured", "error"),
    [
        ({"marks": {"route": [[0, 0]]}}, False, None),
        ({"marks": {"cells": "2", "resolution": 1000, "origin": [-9e5, 9e5]}}, True, None),
        ({"marks": {"cells": "9"}}, False, "marks: the cells should be digits up to 8, in rows of `width`"),
    ],
)
def test_a_poor_report_is_no_forfeit(report, measured, error):
    with serving(load_scene("explore", ticks=1), seed=1) as server, RawClient(server) as client:
        client.join(reports=True)
        assert client.ask(type="action", action=STILL) == {"type": "debrief"}
        result = client.ask(type="report", **report)["result"]
    assert (result["outcome"], result.get("error")) == ("timeout", error)
    assert (result["map_accuracy"] is not None) == measured
