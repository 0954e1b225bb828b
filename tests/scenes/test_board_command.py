import io
import os
import re
import subprocess
import sys

import pytest

from planners.explorer.coordinates import row_and_column
from planners.wumpus import CAVE_PLANNERS
from planners.wumpus.adviser import Adviser, parse_signal
from scenes.cli.board import board
from tests.planners.cave_play import turns
from world.core.errors import UserError
from world.parameters import Settings
from world.tiles.cave_games import CAVE_GAMES
from world.tiles.moves import TileAction

COMMAND = [sys.executable, "-m", "scenes", "board"]


@pytest.fixture
def piped(monkeypatch, capsys):
    def piped(text, **options):
        monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(io.BytesIO(text.encode())))
        board(**options)
        return capsys.readouterr()

    return piped


def moves(output):
    return re.findall(r"^Move: (.*)", output, re.MULTILINE)


def test_a_game_through_a_pipe(piped):
    out, err = piped("0\nglimmer\nbreeze and stench\ngot the gold\n")
    assert moves(out) == [
        "up to (1,2)",
        "up to (1,3)",
        "down to (1,2), right to (2,2)",
        "down to (2,1), left to (1,1)",
    ]
    assert "  2 | . g     | ok G    | P11     | P11     |" in out
    assert "The game is over" in out and not err


def test_words_sums_and_untidy_files_give_the_same(piped):
    assert piped("\ufeffNothing\r\n\r\n# a note\r\n Glimmer,\r\n1 + 2\r\nGOLD") == piped("0\n4\n3\n8\n")


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("breze", "did you mean 'breeze'"),
        ("16", "0 to 15"),
        ("-1", "0 to 15"),
        ("3 b", "breeze is given twice"),
    ],
)
def test_a_bad_signal_is_named(line, message):
    with pytest.raises(UserError, match=message):
        parse_signal(line)


def test_undo_takes_back_one_signal_even_after_the_end(piped):
    out, err = piped("undo\n4\n8\n0\nundo\n0\n")
    assert "Took back gold at (1,2)" in out
    assert out.endswith(piped("4\n0\n").out.split("Signal at (1,2)?")[-1])
    assert err.splitlines() == [
        "Line 1 not taken: there is nothing to undo",
        "Line 4 not taken: the game is over; type undo or quit",
        "The input ended before the game did.",
    ]


def test_a_contradiction_is_named_and_the_game_goes_on(piped):
    out, err = piped("0\n4\n3\n0\n8\n")
    assert "Line 4 not taken: no gold at (2,2) contradicts the earlier signals (glimmer at (1,2), " in err
    assert moves(out) == moves(piped("0\n4\n3\n8\n").out)


def test_a_signal_that_the_rules_forbid_is_named(piped):
    assert "breeze at (1,1) contradicts the rules" in piped("1\n", assignments=["cave.pit_count=0"]).err


def test_quit_reads_no_further(piped):
    out, err = piped("0\nquit\n0\n", brain="board-robot", assignments=["cave.width=6"])
    assert (moves(out), err) == (["up to (1,2)"], "") and "6 wide and 4 high" in out


@pytest.mark.parametrize(
    "options", [{"brain": "resoner"}, {"assignments": ["cave.width=4,7"]}, {"assignments": ["width=5"]}]
)
def test_bad_options_are_refused(piped, options):
    with pytest.raises(UserError, match=r"^--"):
        piped("", **options)


@pytest.mark.parametrize("brain", CAVE_PLANNERS)
def test_following_the_advice_is_playing_the_game(brain):
    for seed in range(40):
        game, twin = (CAVE_GAMES["board"].start(Settings(), seed) for _ in range(2))
        adviser = Adviser(lambda rules=game.rules: CAVE_PLANNERS[brain].build(rules, Settings(), 0))
        while not game.outcome:
            sensed = game.percept
            assert row_and_column(adviser.waiting_at) == (game.row, game.column)
            adviser.tell(sensed.breeze + 2 * sensed.stench + 4 * sensed.glimmer + 8 * sensed.item)
            for action in [TileAction.GRAB] * sensed.item + [action for action, _ in adviser.advice.steps]:
                game.act(action)
        list(turns(twin, brain))
        assert (game.outcome, game.score) == (twin.outcome, twin.score)


def test_on_a_terminal_it_prompts_on_the_line_and_ends_with_the_input():
    pty = pytest.importorskip("pty")
    keyboard, terminal = pty.openpty()
    os.write(keyboard, b"0\nwind\n\x04")
    done = subprocess.run(COMMAND, stdin=terminal, capture_output=True, text=True, timeout=60)
    os.close(keyboard)
    os.close(terminal)
    assert done.returncode == 0 and done.stdout.rstrip("\n").endswith("Signal at (1,2)? ")
    assert done.stderr.startswith("Not taken: unknown signal 'wind'")


def test_help_gives_the_codes():
    assert (
        "glimmer 4" in subprocess.run([*COMMAND, "--help"], capture_output=True, text=True, check=True).stdout
    )
