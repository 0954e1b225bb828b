"""The raster painter against geometry, and the SVG painter against the raster one."""

import numpy as np
import pytest
import shapely
from hypothesis import given
from hypothesis import strategies as st
from shapely import affinity

from scenes.picture import palette
from scenes.picture.canvas import Canvas
from scenes.picture.shapes import Box, Camera, Cells, Colour, FilledArea, Strokes, Text, discs, polyline
from scenes.picture.svg import Drawing
from scenes.picture.text import fit_text, text_width
from world.geometry.grid import Grid

BLACK, WHITE = Colour(0, 0, 0), palette.WHITE
places = st.floats(-10, 40)


def covers(shapes, within=None):
    """By [y, x], from the bottom."""
    canvas = Canvas(30, 30, BLACK)
    canvas.paint(shapes, Camera(), within)
    return np.asarray(canvas.image())[::-1, :, 1] / 255


def true_covers(area):
    y, x = np.mgrid[:30, :30]
    return shapely.area(shapely.intersection(shapely.box(x, y, x + 1, y + 1), area))


@given(st.tuples(places, places, places, places), st.floats(2, 12))
def test_a_stroke_covers_each_pixel_by_its_area(line, width):
    area = shapely.MultiPoint(np.reshape(line, (2, 2)).round(6)).convex_hull.buffer(width / 2)
    assert covers([Strokes(np.array([line]), WHITE, width)]) == pytest.approx(true_covers(area), abs=0.09)


@given(places, places, st.floats(-4, 4))
def test_a_turned_box_covers_each_pixel_by_its_area(x, y, angle):
    area = affinity.rotate(shapely.box(x - 7, y - 2, x + 7, y + 2).buffer(2), angle, use_radians=True)
    assert covers([Box(x, y, 18, 8, WHITE, 2, angle)]) == pytest.approx(true_covers(area), abs=0.09)


def test_an_area_with_a_hole_fills_the_pixels_whose_centres_it_holds():
    area = shapely.Point(20.2, 9.3).buffer(14) - shapely.Point(18.1, 11.2).buffer(5)
    y, x = np.mgrid[:30, :30] + 0.5
    assert np.array_equal(covers([FilledArea(area, WHITE)]), shapely.contains_xy(area, x, y))


def test_a_translucent_line_is_no_darker_at_its_joints():
    points = np.column_stack([np.linspace(3, 27, 80), np.full(80, 14.3)])
    whole, jointed = (covers([polyline(each, WHITE.faded(0.5), 3)]) for each in (points[[0, -1]], points))
    assert jointed == pytest.approx(whole, abs=0.02) and whole.max() == pytest.approx(0.5, abs=0.01)


def test_cells_finer_than_pixels_are_averaged():
    checks = (np.indices((60, 60)).sum(axis=0) % 2).astype(np.uint8)
    assert covers([Cells(Grid(checks, 0.5), {0: BLACK, 1: WHITE})]) == pytest.approx(0.5, abs=0.01)


def test_nothing_is_painted_outside_the_bounds_or_for_a_point_that_is_nowhere():
    everything = [Box(0, 0, 1e9, 1e9, WHITE), Text(15, 15, "WWW", WHITE, 30, "center")]
    assert np.array_equal(covers(everything, (2, 3, 10, 20)), true_covers(shapely.box(2, 3, 10, 20)))
    assert not covers([discs(np.array([[np.nan, 1], [np.inf, 1], [1e300, 1]]), WHITE, 5)]).any()


@given(st.text("iW °×\n", max_size=60), st.integers(20, 300), st.integers(1, 3))
def test_fitted_text_fits(text, width, most):
    lines = fit_text(text, width, 13, most)
    assert len(lines) <= most and all(text_width(line, 13) <= width + 6 for line in lines)
    assert lines[-1].endswith("…") or width < 40 or " ".join(lines) == text.replace("\n", " ")


@pytest.mark.parametrize("yaw", [0, 0.4])
def test_a_browser_paints_the_svg_as_the_canvas_paints_its_pixels(browser, tmp_path, yaw):
    cells = np.random.default_rng(0).integers(0, 3, (4, 6)).astype(np.uint8)
    shapes = [
        Cells(Grid(cells, 1.0, (1, 0.5), yaw), {0: palette.FOG, 1: palette.GOAL, 2: BLACK.faded(0)}),
        FilledArea(shapely.box(7, 1, 9.5, 4) - shapely.box(8, 2, 9, 3), palette.ALARM),
        Box(3, 7, 4, 1.5, palette.CRATE, 0.5, 0.3),
        Box(8, 7, 1, 2, palette.ROUTE, 0, -0.3),
        polyline(np.array([[1, 9], [5, 5], [9, 9.0]]), palette.BREEZE.faded(0.5), 9),
        discs(np.array([[6, 9], [1, 6.0]]), palette.ENEMY, 0.8, 2),
    ]
    canvas, drawing = Canvas(400, 400, WHITE, 2), Drawing(400, 400, WHITE, 2)
    for surface in (canvas, drawing):
        surface.paint(shapes, Camera(zoom=20), (0, 15, 185, 200))
    (path := tmp_path / "shapes.svg").write_text(drawing.markup())
    browser.open(path, 400, 400)
    differences = abs(browser.screenshot().astype(int) - np.asarray(canvas.image())).max(axis=2)
    assert (differences > 30).mean() < (0.015 if yaw else 0.002)
