import numpy as np
import pytest
import shapely
from scipy.spatial.distance import pdist

from world.errors import UserError
from world.parameters import Settings
from world.placement import place
from world.terrain import Terrain

# A wall with a slit too narrow for the body splits the room unevenly.
SPLIT = Terrain(size=(10, 4), segments=np.array([[3, 0, 3, 1.9], [3, 2.2, 3, 4.0]]))


def test_starts_by_seed_lie_in_the_largest_region_that_the_body_can_roam():
    poses = np.array([place(SPLIT, Settings(), 0.2, seed).poses[0] for seed in range(100)])
    assert poses[:, 0].min() > 3
    assert len(np.unique(poses[:, :2], axis=0)) > 90


def test_company_and_goal_join_the_first_animat():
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
