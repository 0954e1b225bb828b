"""Tables and ROS maps."""

import csv
import json
import re
from pathlib import Path

import numpy as np
import pytest

from scenes.export import export, parquet
from scenes.export.columns import columns, describe
from scenes.scene_file import load_scene
from scenes.simulation.session import Session
from tests.scenes.export.conftest import HOSTILE
from world.core.errors import UserError
from world.formats import ros
from world.formats.options import Scale
from world.geometry.grid import Cell
from world.overlays import Mark


def rows_of(recording, folder, **options):
    (path,) = export(recording, folder / "run.csv", overwrite=True, **options)
    with path.open(newline="", encoding="utf-8") as file:
        return list(csv.DictReader(file))


def test_a_crowd_has_a_row_for_each_animat_and_tick_as_it_was_simulated(recorded, tmp_path):
    rows = iter(rows_of(recorded("crowd", 90), tmp_path, start=0.3))
    session = Session.of(load_scene("crowd", ticks=90), 0)
    for tick in range(1, 91):
        session.tick()
        frame = session.frame()
        for animat in range(12 if tick >= 3 else 0):
            row, status = next(rows), session.status(animat)
            assert (row["tick"], row["time"], row["animat"]) == (str(tick), f"{tick / 10:.1f}", str(animat))
            names = "x y heading speed raw_forward raw_turn smoothed_forward smoothed_turn bump range_2"
            assert [float(row[name]) for name in names.split()] == [
                *(*frame.poses[animat], frame.speeds[animat], *frame.requests[animat]),
                *(*frame.commands[animat], frame.bumped[animat], frame.ranges[animat, 2]),
            ]
            assert row["rule"] == status.rules[status.firing] and row["score"] == ""
    assert next(rows, None) is None


def test_the_number_of_whiskers_may_change(with_inputs, tmp_path):
    rows, before = rows_of(with_inputs, tmp_path), with_inputs.frame(0).ranges.shape[1]
    counts = [sum(bool(row[name]) for name in row if name.startswith("range_")) for row in rows]
    assert counts == [before] * 20 + [21] * 30 + [3] * 11
    assert rows[20]["events"] == "retune: whiskers.count = 21" and rows[60]["events"] == "end: timeout"
    assert "range_3" not in rows_of(with_inputs, tmp_path, start=5)[0]


def test_a_game_has_its_actions_reasons_and_score(recorded):
    recording = recorded("gunnar", 30, abstract=True)
    table = columns(recording, start=10)
    assert table["tick"].tolist() == list(range(10, 31)) and all(table["action"]) and all(table["reason"])
    assert table["score"][-1] == recording.result["score"] and np.isnan(table["speed"]).all()


def test_parquet_holds_the_same_columns_and_their_units(with_inputs, tmp_path, monkeypatch):
    reader = pytest.importorskip("pyarrow.parquet")
    monkeypatch.setattr(parquet, "_GROUP_CELLS", 1000)
    table = reader.read_table(export(with_inputs, tmp_path / "run.parquet")[0])
    assert table.column_names == list(columns(with_inputs)) and table["range_20"].null_count == 31
    for name, column in columns(with_inputs).items():
        np.testing.assert_array_equal(table[name].to_numpy(), column)
    assert table.schema.field("range_7").metadata[b"unit"] == b"m"
    assert json.loads(table.schema.metadata[b"animats"])["units"]["heading"] == "rad"


def test_parquet_says_what_to_install(straight, tmp_path, monkeypatch):
    monkeypatch.setattr(parquet, "find_spec", lambda name: None)
    with pytest.raises(UserError, match="pip install pyarrow"):
        export(straight, tmp_path / "run.parquet")


def test_the_docs_give_each_columns_unit(straight):
    page = (Path(__file__).parents[3] / "docs" / "recordings.md").read_text()
    for name in columns(straight, end=0):
        assert re.search(rf"`{re.sub(r'[0-9]+', 'N', name)}`[^|]*\| {describe(name)[0]} ?\|", page), name


@pytest.mark.parametrize("name", [HOSTILE, "+1", "-1", "@SUM(A1)", ' =a,"b"\nc'])
def test_a_name_is_no_formula_in_a_spreadsheet(in_a_room, tmp_path, name):
    recording = in_a_room(2, rule=name)
    assert rows_of(recording, tmp_path)[-1]["rule"] == f"'{name}" and columns(recording)["rule"][-1] == name


def test_a_lopsided_grid_comes_back_from_its_ros_map(recorded, write, tmp_path):
    room = write("[world]\nwidth = 7\nheight = 3\n[layout]\nwalls = [[0, 2, 2, 3]]\nstarts = [[1, 1, 0]]")
    recording = recorded(room, 60, brain="explorer")
    paths = export(recording, tmp_path / "my: 'map' é.yaml", end=4)
    assert sorted(paths) == sorted(tmp_path.glob("my*")) and paths[1].read_bytes().startswith(b"P5")
    grid, overlay = ros.read(paths[0], Scale(0, 0.2)).grid, recording.overlay(40)
    assert (grid.resolution, grid.origin) == (overlay.resolution, overlay.origin)
    assert np.array_equal(grid.cells == Cell.OCCUPIED, overlay.marks == Mark.WALL)
    assert np.array_equal(grid.free, overlay.marks == Mark.FREE) and grid.count(Cell.UNKNOWN)
    assert grid.is_free(np.array([1, 1, 1.0]), np.array([1, 2.5, -0.5])).tolist() == [True, False, False]
