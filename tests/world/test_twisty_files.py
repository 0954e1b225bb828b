import pytest

from world.core.errors import UserError
from world.formats.twisty import believed_text, maze_text, read_maze
from world.parameters import Settings
from world.twisty.families import FAMILIES, generate
from world.twisty.maze import Maze, map_exact
from world.twisty.moves import BelievedMap, RoomKind

TEXT = "4,30\n7,2\n2,7,5,5,2,2,2,2,2,2,2\n5,2,2,1,5,5,5,5,5,5,5\n1,5\n"
MAZE = Maze(((1,), (0, 2, 2, *[1] * 7), (1, 1, 3, *[2] * 7), (2,)), turns=30)
KINDS = (RoomKind.START, RoomKind.TREASURE, RoomKind.ORDINARY)


@pytest.mark.parametrize(
    "text",
    [
        TEXT,
        TEXT.strip(),
        "\ufeff" + TEXT.replace("\n", "\r\n"),
        TEXT.replace("\n", ",,\n\n,,,\n"),
        *(TEXT.replace(",", separator) for separator in (";", "\t", " ", ", ")),
    ],
)
def test_position_makes_a_room_special_however_the_file_was_saved(write, text):
    assert read_maze(write(text, ".maze")) == MAZE


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("", "empty"),
        ("1,5\n1,1", "at least a start and a treasure"),
        (TEXT.replace("4,30", "4"), "line 1: should hold two numbers"),
        (TEXT.replace("4,30", "5,30"), "line 1: promises 5 rooms, but the file lists 4"),
        (TEXT.replace("4,30", "4,0"), "line 1: the turn limit"),
        (TEXT.replace("7,2\n", "7,two\n"), "line 2: 'two' is not a whole number"),
        (TEXT.replace("7,2\n", "7,2,2\n"), "line 2: room 7 has 2 exits, but the start room has 1"),
        (TEXT.replace("2,7,5,5,", "2,7,5,"), "line 3: room 2 has 9 exits"),
        (TEXT.replace("1,5\n", "7,5\n"), "line 5: room 7 is already listed on line 2"),
        (TEXT.replace("7,2\n", "7,9\n"), "line 2: room 7 leads to room 9, which is not"),
        (TEXT.replace("5,2,2,1", "5,2,5,1"), "line 3: .* room 2 has 2 to room 5, which has 1 back"),
    ],
)
def test_a_malformed_file_is_refused_with_the_place_and_the_cause(write, text, message):
    with pytest.raises(UserError, match=message):
        read_maze(write(text, ".maze"))


def test_the_contest_mazes_are_read(data):
    mazes = {path.stem: read_maze(path) for path in (data / "twisty").glob("*.maze")}
    assert sorted(len(maze.exits) for maze in mazes.values()) == [5, 12, 12, 15, 23, 39, 39, 123]
    assert mazes["g4_large_grid"].turns == 1230
    assert mazes["g1Maze2"].exits[-1] == (1,)


@pytest.mark.parametrize(("name", "message"), [("ascent", "two-way"), ("fully-connected", "has 11 exits")])
def test_the_contests_malformed_mazes_are_refused(data, name, message):
    with pytest.raises(UserError, match=message):
        read_maze(data / "twisty" / "malformed" / f"{name}.maze")


@pytest.mark.parametrize("family", FAMILIES)
def test_a_written_maze_reads_back_the_same(write, family):
    maze = generate(Settings({"maze.family": family}), 0)
    assert read_maze(write(maze_text(maze), ".maze")) == maze


def test_a_complete_believed_map_is_saved_with_its_treasure_last(write):
    believed = BelievedMap(KINDS, ((2,), (2,), (0, 1, *[2] * 8)))
    assert map_exact(read_maze(write(believed_text(believed, ".MAZE"), ".maze")), believed)


@pytest.mark.parametrize(("last", "gap"), [(None, "unexplored"), (0, "one-way")])
def test_an_incomplete_believed_map_can_only_be_drawn(last, gap):
    believed = BelievedMap(KINDS, ((2,), (2,), (0, 1, *[2] * 7, last)), doubted=(2,))
    with pytest.raises(UserError, match=rf"{gap}.*\.dot"):
        believed_text(believed, ".maze")
    drawing = believed_text(believed, ".dot")
    assert '2 -> 2 [label="2 3 4 5 6 7 8"];' in drawing
    assert '2 [label="", style=dashed];' in drawing
