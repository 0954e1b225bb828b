import numpy as np
import pytest
import shapely
from hypothesis import given
from hypothesis.extra.numpy import array_shapes, arrays

from world.geometry.grid import Grid


@given(arrays(bool, array_shapes(min_dims=2, max_dims=2, max_side=8)).filter(np.any))
def test_outlines_are_the_border_of_the_free_cells(free):
    grid = Grid.from_free(free, 0.5)
    floor = shapely.union_all(
        [shapely.box(c / 2, r / 2, (c + 1) / 2, (r + 1) / 2) for r, c in np.argwhere(free)]
    )
    outlines = shapely.multilinestrings(grid.outlines().reshape(-1, 2, 2))
    assert outlines.equals(floor.boundary)
    assert outlines.length == pytest.approx(floor.length)
    assert grid.outline_count() == len(grid.outlines())
    assert grid.area_of(free).equals(floor)


def test_a_straight_wall_is_one_edge():
    assert len(Grid.from_free(np.ones((7, 30), bool), 1).outlines()) == 4


def test_origin_and_yaw_place_the_cells():
    grid = Grid(np.array([[0, 1, 1]], np.uint8), 2.0, origin=(10, 20), yaw=np.pi / 2)
    assert grid.to_metres(np.array([3, 0])) == pytest.approx([10, 26])
    assert grid.is_free(np.array([9.0, 9.0, 11.0]), np.array([21.0, 23.0, 21.0])).tolist() == [
        True,
        False,
        False,
    ]
