import pytest
from scipy import ndimage

from world.core.errors import UserError
from world.formats.wumpus import read_wumpus, recognises
from world.parameters import Settings
from world.tiles.board import WumpusWorld
from world.tiles.cave_games import CAVE_GAMES

WASHINGTON = "size 5\nwumpus 2 4\ngold 5 1\npit 3 1\npit 1 3\n"
IRVINE = "5\t3\n1\t2\n4\t0\n2\n2\t0\n0\t1\n"


def test_both_formats_put_x_first(write):
    assert read_wumpus(write(WASHINGTON)) == WumpusWorld(5, 5, (3, 1), (0, 4), frozenset({(0, 2), (2, 0)}))
    assert read_wumpus(write(IRVINE)) == WumpusWorld(5, 3, (2, 1), (0, 4), frozenset({(0, 2), (1, 0)}))


def test_pits_that_irvines_generator_wrote_outside_the_world_are_skipped(write):
    assert read_wumpus(write("5 3\n1 2\n4 0\n2\n2 0\n1 4")).pits == {(0, 2)}


@pytest.mark.parametrize("text", [WASHINGTON, IRVINE])
def test_a_file_may_be_saved_any_way(write, text):
    for variant in (
        "\ufeff" + text.replace("\n", "\r\n"),
        text.upper().strip(),
        "\n" + text.replace("\n", " ,\n\n").replace("\t", ","),
    ):
        assert read_wumpus(write(variant)) == read_wumpus(write(text))


def test_other_text_maps_are_not_recognised():
    firsts = ["size 4", "Pit 1 2", "4\t4", "#####", "S..G", "type octile", "o---o---o", ","]
    assert [recognises([(1, first)]) for first in firsts] == [True] * 3 + [False] * 5


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("#S#", "line 1: '#S#' is in neither format"),
        (WASHINGTON.replace("gold", "glod"), "line 3: unknown keyword 'glod'; did you mean 'gold'"),
        (WASHINGTON.replace("gold 5 1", ""), "no line 'gold'"),
        (WASHINGTON + "wumpus 2 2", "line 6: 'wumpus' is given twice"),
        (WASHINGTON + "pit 0 2", r"line 6: a pit at \(0,2\) is outside the world, \(1,1\) to \(5,5\)"),
        (WASHINGTON + "pit 1 1", "line 6: a pit is on the start"),
        (WASHINGTON + "pit 2 x", "line 6: a pit should be two whole numbers"),
        (WASHINGTON.replace("size 5", "size 500"), "line 1: a side should be 1 to 128"),
        ("4 4\n1 1", "line 2: the file ends before the gold"),
        (IRVINE + "1 1", "line 4: it announces 2 pits, but 3 follow"),
        (IRVINE.replace("0\t1", "3\t4"), "line 6: a pit at .* is outside"),
    ],
)
def test_a_mistake_is_named_with_its_line(write, text, message):
    with pytest.raises(UserError, match=rf"file0\.txt: .*{message}"):
        read_wumpus(write(text, ".txt"))


@pytest.mark.parametrize(
    ("file", "side", "pits", "gold"),
    [
        ("wsu/testworld.txt", 4, 3, "reachable"),
        ("wsu/test_pit2.txt", 4, 4, "reachable"),
        ("wsu/test_shoot_wumpus_colocated.txt", 4, 0, "guarded"),
        ("wsu/testworld2.txt", 5, 2, "reachable"),
        ("uci/world_0.txt", 4, 4, "in a pit"),
        ("uci/myWorld6_stench_at_start.txt", 4, 0, "reachable"),
    ],
)
def test_real_files_have_their_known_answers(data, file, side, pits, gold):
    board = CAVE_GAMES["wumpus"].start(Settings(), 0, read_wumpus(data / "wumpus" / file)).board

    def can_reach_gold(blocked):
        regions, _ = ndimage.label(~blocked)
        return regions[board.items] == regions[0, 0]

    assert (board.walls.shape, board.pits.sum()) == ((side, side), pits)
    assert board.pits[board.items] == (gold == "in a pit")
    assert can_reach_gold(board.pits) == (gold != "in a pit")
    assert can_reach_gold(board.pits | board.enemies) == (gold == "reachable")
