import numpy as np
from scipy import ndimage

from planners.explorer.coordinates import tile_at
from planners.explorer.weighted_frontier import CENTRE, REACH, WindowedMap, bits_at, dilate


def bits_of(marked):
    return bits_at((np.argwhere(marked) - REACH).tolist())


def test_dilation_goes_round_walls():
    random = np.random.default_rng(0)
    for walls in (0, 0.2, 0.4):
        over = random.random((2 * REACH + 1, 2 * REACH + 1)) >= walls
        centre = np.zeros_like(over)
        centre[REACH, REACH] = over[REACH, REACH] = True
        for steps in (1, 4, REACH):
            expected = ndimage.binary_dilation(centre, iterations=steps, mask=over)
            assert dilate(CENTRE, bits_of(over), steps) == bits_of(expected)


def test_a_window_keeps_its_place_as_the_map_grows():
    tile_map = WindowedMap()
    for step in range(1, 200):
        tile_map.record(tile_at(-step, step), clear=step % 2 == 0)
    window = tile_map.window(tile_at(-100, 100))
    diagonal = [(-step, step) for step in range(-REACH, REACH + 1)]
    assert window.walls == bits_at(diagonal[1::2])
    assert window.unknown == bits_of(np.ones((2 * REACH + 1,) * 2)) - bits_at(diagonal)


def test_an_outermost_line_of_walls_passes_for_the_edge_until_a_gap_is_found():
    tile_map, beyond = WindowedMap(), bits_at([(2, 0)])
    for column in range(5):
        assert tile_map.window(0).unknown & beyond
        tile_map.record(tile_at(1, column), clear=False)
    assert tile_map.window(0).walls & beyond
    assert tile_map.window(0).unknown & bits_at([(1, -1)])
    tile_map.record(tile_at(1, 5), clear=True)
    assert tile_map.window(0).unknown & beyond
