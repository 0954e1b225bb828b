import numpy as np
import pytest
import shapely

from world.core.percepts import Touch
from world.geometry.edges import WALLS, any_within, cast_ray, index_of, join, walls_in_box
from world.geometry.grid import Grid
from world.geometry.terrain import Terrain


def scattered(seed):
    random = np.random.default_rng(seed)
    starts = random.uniform(2, 10, (30, 2))
    return Terrain(size=(12, 12), segments=np.hstack([starts, starts + random.uniform(-2, 2, (30, 2))]))


def lines_of(terrain):
    return shapely.multilinestrings(terrain.walls.reshape(-1, 2, 2))


def test_rays_and_distances_agree_with_shapely_in_each_terrain_of_a_joint_index():
    terrains = [scattered(seed) for seed in range(3)]
    index, random = join([index_of(terrain) for terrain in terrains]), np.random.default_rng(0)
    for number, terrain in enumerate(terrains):
        lines = lines_of(terrain)
        for x, y, angle, reach in random.uniform(0.01, (12, 12, 7, 9), (300, 4)):
            dx, dy = np.cos(angle), np.sin(angle)
            crossings = shapely.LineString([(x, y), (x + dx * reach, y + dy * reach)]) & lines
            expected = reach if crossings.is_empty else shapely.Point(x, y).distance(crossings)
            distance, touch = cast_ray(index, number, x, y, dx, dy, reach)
            assert distance == pytest.approx(expected, abs=1e-9)
            assert (touch == Touch.WALL) == (not crossings.is_empty)
            near = shapely.Point(x, y).distance(lines) < reach / 8
            assert any_within(index, number, x, y, reach / 8, WALLS) == near


def test_no_ray_slips_out_through_a_corner():
    free = np.random.default_rng(1).random((12, 12)) < 0.8
    index = index_of(Terrain(Grid.from_free(free, 0.1)))
    for row, column in np.argwhere(free):
        for angle in np.arange(8) * np.pi / 4:
            start = (column + 0.5) / 10, (row + 0.5) / 10
            assert cast_ray(index, 0, *start, np.cos(angle), np.sin(angle), 10.0)[1] == Touch.WALL


def test_walls_in_a_box_are_cut_at_its_sides():
    terrain = scattered(4)
    pieces = np.array(sorted(set(walls_in_box(index_of(terrain), 0, -1.0, 3.0, 6.0, 7.5))))
    expected = lines_of(terrain) & shapely.box(-1, 3, 6, 7.5)
    assert np.hypot(*(pieces[:, 2:] - pieces[:, :2]).T).sum() == pytest.approx(expected.length)
