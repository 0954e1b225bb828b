import numpy as np
import pytest
from scipy.sparse import coo_array, csgraph

from planners.routes import route_lengths


def dijkstra(free):
    """The lengths between all cells, by scipy on the plain graph of steps."""
    rimmed, graph = np.pad(free, 1), []
    for row, column in np.argwhere(free):
        for down, across in ((0, 1), (1, 0), (1, 1), (1, -1)):
            if all(rimmed[1 + row + y, 1 + column + x] for y in (0, down) for x in (0, across)):
                cell = row * free.shape[1] + column
                graph.append((np.hypot(down, across), cell, cell + down * free.shape[1] + across))
    costs, sources, targets = np.reshape(graph, (-1, 3)).T
    steps = coo_array((costs, (sources.astype(int), targets.astype(int))), shape=(free.size, free.size))
    lengths = csgraph.dijkstra(steps.tocsr(), directed=False)
    lengths[~free.ravel()] = np.inf
    return lengths


@pytest.mark.parametrize("walls", [0, 0.03, 0.1, 0.2, 0.3, 0.45, 1])
@pytest.mark.parametrize("shape", [(1, 1), (1, 9), (9, 1), (2, 7), (13, 29), (31, 17)])
def test_lengths_equal_dijkstras_on_random_grids(shape, walls):
    random = np.random.default_rng([*shape, round(walls * 100)])
    free = random.random(shape) >= walls
    starts, goals = random.integers(free.size, size=(2, 1000))
    cells = np.argwhere(np.ones(shape))
    found = route_lengths(free, cells[starts], cells[goals])
    np.testing.assert_allclose(found, dijkstra(free)[starts, goals])


def test_a_corridor_may_be_longer_than_one_jump():
    assert route_lengths(np.ones((1, 150_001), bool), np.array([[0, 0]]), np.array([[0, 150_000]])) == 150_000


def test_a_cell_off_the_grid_is_refused():
    with pytest.raises(ValueError, match="off the grid"):
        route_lengths(np.ones((2, 3), bool), np.array([[0, 0]]), np.array([[2, 0]]))
