"""Files as editors, spreadsheets and web pages leave them."""

import re
import unicodedata

import pytest

from tests import samples
from world.core.errors import UserError
from world.formats import read_map
from world.formats.models import read_model
from world.formats.movingai import read_scenarios
from world.formats.twisty import read_maze
from world.formats.wumpus import read_wumpus


def scenario_rows(path):
    return [array.tolist() for array in vars(read_scenarios(path, 4, 3)).values()]


def maze_rows(path):
    return read_maze(path).exits, read_maze(path).turns


def each_field(change):
    return lambda text: re.sub(r"[^\s,]+", lambda field: change(field[0]), text)


def separated_by(separator):
    return lambda text: re.sub(r"[ \t,]", separator, text)


SPREADSHEETS = {
    "commas": separated_by(","),
    "commas and spaces": separated_by(", "),
    "semicolons": separated_by(";"),
    "quotes": each_field('"{}"'.format),
    "points": each_field(lambda field: f"{field}.0" if field.isdecimal() else field),
    "exponents": lambda text: re.sub(r"\b[2-9]\b(?!\.)(?<!\.\d)", r"\g<0>E+00", text),
    "empty rows": lambda text: f",,,\n{text};;;\n",
}


@pytest.mark.parametrize("saved", SPREADSHEETS)
@pytest.mark.parametrize(
    ("read", "text"),
    [
        (scenario_rows, samples.SCENARIOS),
        (maze_rows, samples.MAZE),
        (read_wumpus, samples.WASHINGTON),
        (read_wumpus, samples.IRVINE),
    ],
    ids=["scenarios", "maze", "washington", "irvine"],
)
def test_rows_from_a_spreadsheet_read_the_same(write, read, text, saved):
    assert read(write(SPREADSHEETS[saved](text))) == read(write(text))


def test_a_decimal_comma_is_not_taken_for_a_separator(write):
    with pytest.raises(UserError, match=r"line 3: the length should be a number such as 3.41, not '3,5'"):
        scenario_rows(write(samples.SCENARIOS.replace("3.5", "3,5")))


@pytest.mark.parametrize(("text", "ending"), [(samples.MODEL, ".toml"), (samples.POMDP, ".POMDP")])
def test_accents_may_be_stored_either_way(write, text, ending):
    text = text.replace("wet", "mouillé").replace("soil", '"é"')
    mixed = text.replace("é", unicodedata.normalize("NFD", "é"), 2)
    assert read_model(write(mixed, ending)) == read_model(write(text, ending))


@pytest.mark.parametrize(
    ("text", "ending", "message"),
    [
        (
            "\ndiscount =\xa01",
            ".toml",
            r"line 2, column 11: not valid TOML: .*; is the no-break space meant\?",
        ),
        ("about = “a”", ".toml", "is the left double quotation mark meant"),
        ("```json\n{}\n```", ".json", "line 1, column 1: not valid JSON: .*, in '```json'"),
        ("a." * 50_000 + "a = 1", ".toml", "line 1: a dotted key has more than the limit of 100 parts"),
        ('{"format": "1", "model": {}}', ".json", "should be a number, without quotes"),
        ("discount = 0x" + "f" * 5000, ".toml", "a number has thousands of digits"),
        (" \n", ".json", "the file is empty"),
        ("", ".POMDP", "the file is empty"),
        ("\x1b[32mstates: 2", ".POMDP", re.escape(r"unknown keyword '\x1b[32mstates'")),
    ],
    ids=range(9),
)
def test_the_message_shows_what_is_wrong(write, text, ending, message):
    with pytest.raises(UserError, match=message):
        read_model(write(text, ending))


def test_a_ros_key_is_not_lost_to_a_no_break_space(write, tmp_path):
    (tmp_path / "room.pgm").write_text(samples.IMAGE)
    negated = read_map(write(samples.ROS.replace("negate: 0", "negate:\xa01"), ".yaml"))
    assert negated.grid.free.sum() == 2


@pytest.mark.parametrize(
    ("pattern", "message"),
    [
        ("!.", "62,500 stretches of '!'"),
        ("S.", "62,500 marks 'S'"),
        ("C.", "62,500 marks 'C'; the limit is 5,000"),
    ],
)
def test_ascii_art_with_too_many_marks_is_refused(write, pattern, message):
    with pytest.raises(UserError, match=message):
        read_map(write((pattern * 250 + "\n") * 250, ".txt"))
