from dataclasses import replace

import numpy as np
import pytest
import shapely
from scipy.spatial.distance import pdist
from shapely.affinity import rotate, translate

import scenes
from tests.helpers import advance
from world.core.errors import UserError
from world.geometry.free_space import Lattice, fits
from world.geometry.placement import place
from world.geometry.terrain import Terrain
from world.parameters import Settings

# A wall with a slit too narrow for the body splits the room unevenly.
SPLIT = Terrain(size=(10, 4), segments=np.array([[3, 0, 3, 1.9], [3, 2.2, 3, 4.0]]))


def test_starts_by_seed_lie_in_the_largest_region_that_the_body_can_roam():
    poses = np.array([place(SPLIT, Settings(), 0.2, seed).poses[0] for seed in range(100)])
    assert poses[:, 0].min() > 3
    assert len(np.unique(poses[:, :2], axis=0)) > 90


def test_other_animats_and_the_goal_join_the_first_animat():
    values = {"world.start": (1.0, 1.0), "world.animats": 6, "world.crates": 2, "world.goal": True}
    for seed in range(10):
        placed = place(SPLIT, Settings(values), 0.2, seed)
        points = np.vstack([placed.poses[:, :2], placed.crates])
        assert len(points) == 8 and points[:, 0].max() < 3 and pdist(points).min() > 0.4
        assert placed.goal.centroid.distance(shapely.Point(2.55, 3.55)) < 0.1


@pytest.mark.parametrize(
    ("values", "radius", "message"),
    [
        ({"world.start": (11.0, 1.0)}, 0.2, r"the start at \(11, 1\) is inside a wall or off the map"),
        ({"world.start": (3.1, 1.0)}, 0.2, "overlaps a wall"),
        ({"world.start": (3.0,)}, 0.2, r"should be \[x, y\]"),
        ({"world.animats": 400}, 0.2, "no room for body .* of 400"),
        ({}, 2.1, "fits nowhere"),
    ],
)
def test_impossible_placements_are_refused(values, radius, message):
    with pytest.raises(UserError, match=message):
        place(SPLIT, Settings(values), radius, 0)


@pytest.mark.parametrize("generator", ["rooms", "caves", "maze"])
@pytest.mark.parametrize("obstacle", ["walls", "ledges"])
def test_a_generated_start_gives_way_to_the_layout(generator, obstacle):
    world = {"world": {"generator": generator, "width": 12, "height": 8}}
    bare, laid_out = scenes.build(world), scenes.build(world | {"layout": {obstacle: [[0, 0, 6, 8]]}})
    moved = 0
    for seed in range(8):
        own, start = bare.place(seed).poses[0], laid_out.place(seed).poses[0]
        assert start[0] >= 6.2
        assert (own == start).all() == (own[0] >= 6.2)
        moved += own[0] < 6.2
    assert moved


def test_crates_that_start_with_a_corner_caught_are_eased_free(simulate):
    simulation = simulate(
        "walls = [[0, 0, 2, 2]]\ncrates = [[2.22, 2.22], [5, 5], [5.45, 5.45]]\nstarts = [[8, 1]]"
    )
    poses = advance(simulation, 30)[:, 1:]
    squares = [
        translate(rotate(shapely.box(-0.3, -0.3, 0.3, 0.3), heading, use_radians=True), x, y)
        for x, y, heading in poses[-1]
    ]
    assert (squares[0] & shapely.box(0, 0, 2, 2)).area < 0.003
    assert (squares[1] & squares[2]).area < 0.003
    assert abs(poses[-1, :, :2] - [[2.22, 2.22], [5, 5], [5.45, 5.45]]).max() < 0.15


@pytest.mark.parametrize("radius", [0, 0.02, 0.2])
@pytest.mark.parametrize("generator", ["caves", "maze"])
def test_a_survey_agrees_with_asking_each_point(generator, radius):
    layout = {"ledges": [[5, 3, 7, 5]], "blurry": [[6, 4, 8, 6]], "walls": [[[2, 2], [9, 2.01], [2, 2.01]]]}
    terrain = scenes.build({"world": {"generator": generator}, "layout": layout}).place(1).terrain
    lattice = Lattice.over(terrain, 0.1)
    x, y = lattice.points(np.ones(lattice.shape, bool)).T
    assert (lattice.fitting(terrain, radius).ravel() == fits(terrain, x, y, radius)).all()


def test_brains_are_told_of_the_nearest_goal_that_can_be_reached():
    goals = shapely.union_all([shapely.box(x, 2, x + 0.8, 3) for x in (2, 6, 9)])
    values = {"world.start": (3.5, 1.0), "world.goal": True}
    x, _, _ = place(replace(SPLIT, goal=goals), Settings(values), 0.2, 0).goal_disc
    assert 6 < x < 6.8
