"""`animats map --scen`"""

import json

import pytest

from tests.scenes.test_cli import animats
from world.core.errors import UserError
from world.formats import movingai

LOPSIDED = "type octile\nheight 3\nwidth 5\nmap\n...@.\n.@.@.\n.@@@W\n"
ROW = "0 a.map 5 3 0 0 2 1 3"


@pytest.fixture
def solve(write):
    return lambda text, *options: animats(
        "map", write(LOPSIDED, ".map"), "--scen", write(text, ".scen"), *options
    )


@pytest.mark.parametrize(
    ("map_name", "name"),
    [
        *((name, f"{name}.map") for name in ("arena", "Berlin_0_256", "gnollwood", "maze512-32-0")),
        *((name, f"{name}-even-1") for name in ("room-32-32-4", "warehouse-10-20-10-2-1")),
    ],
)
def test_published_lengths_are_found(data, map_name, name):
    map_file, file = data / "movingai" / f"{map_name}.map", data / "movingai" / f"{name}.scen"
    ground = map_file.read_text().splitlines()[4:]
    rows = [line.split() for line in file.read_text().splitlines()[1:] if line.strip()]
    published = [float(row[8]) if ground[int(row[5])][int(row[4])] in ".GS" else None for row in rows]
    record = json.loads(animats("map", map_file, "--scen", file, "--json"))
    assert record["lengths"] == pytest.approx(published, abs=0.01)
    assert record["without_route"] == len(rows) - record["agreeing"] == 22 * (map_name == "gnollwood")


def test_untidy_files_are_read_and_summarised(solve):
    text = (
        "\ufeff\r\nVersion 1.0\r\n"
        "0\tmy old maps/a 1.map\t5\t3\t0\t0\t2\t1\t3.00\r\n\r\n"
        "  0  a.map 5 3  0 2 0 2 0 \r\n"
        "0 a.map 5 3 0 2 1 0 2.41\r\n"  # that would cut a corner
        "0 a.map 5 3 0 0 4 0 4\r\n"
        "0 a.map 5 3 4 2 4 1 1"
    )
    assert json.loads(solve(text, "--json"))["lengths"] == [3, 0, 3, None, None]
    assert solve(text).split()[-6:] == ["rows", "5", "without_route", "2", "agreeing", "2"]
    assert json.loads(solve(ROW, "--json"))["lengths"] == [3]
    assert json.loads(solve("version 1\n", "--json"))["lengths"] == []


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (" \n", "the file is empty"),
        (b"\xff\xfe", "byte 0 is not UTF-8"),
        ("version 2", "line 1: the version should be 1 or 1.0, not '2'"),
        (LOPSIDED, "line 1: a scenario row has 9 fields .* but this has 2"),
        ("version 1\n\n0 a.map 3 5 0 0 2 1 3", "line 3: .* 3 × 5 cells, but this map is 5 × 3"),
        ("0 a.map 5 3 0 3 2 1 3", r"line 1: the start \(0, 3\) is off the map"),
        ("0 a.map 5 3 0 0 -1 1 3", r"line 1: the goal \(-1, 1\) is off the map"),
        ("0 a.map 5 3 0 0.5 2 1 3", "line 1: the start y should be a whole number, not '0.5'"),
        ("0 a.map 5 3 0 0 2 1 far", "line 1: the length should be a number"),
        ("0 a.map 5 3 0 0 2 1 nan", "line 1: the length should be a number"),
        (f"{ROW}\n" * 4, "line 4: .* limit of 3 rows"),
    ],
)
def test_mistakes_name_the_file_the_line_and_the_cause(solve, monkeypatch, text, message):
    monkeypatch.setattr(movingai, "MAX_SCENARIO_ROWS", 3)
    with pytest.raises(UserError, match=rf"\.scen: {message}"):
        solve(text)
