import numpy as np
from scipy import ndimage

from planners.explorer.lattice import tile_at
from planners.explorer.survey import CENTRE, REACH, Survey, bits_at, spread


def bits_of(marked):
    return bits_at((np.argwhere(marked) - REACH).tolist())


def test_spreading_is_dilation_round_walls():
    random = np.random.default_rng(0)
    for walls in (0, 0.2, 0.4):
        over = random.random((2 * REACH + 1, 2 * REACH + 1)) >= walls
        centre = np.zeros_like(over)
        centre[REACH, REACH] = over[REACH, REACH] = True
        for steps in (1, 4, REACH):
            expected = ndimage.binary_dilation(centre, iterations=steps, mask=over)
            assert spread(CENTRE, bits_of(over), steps) == bits_of(expected)


def test_a_window_keeps_its_place_as_the_survey_grows():
    survey = Survey()
    for step in range(1, 200):
        survey.learn(tile_at(-step, step), clear=step % 2 == 0)
    window = survey.window(tile_at(-100, 100))
    diagonal = [(-step, step) for step in range(-REACH, REACH + 1)]
    assert window.walls == bits_at(diagonal[1::2])
    assert window.unknown == bits_of(np.ones((2 * REACH + 1,) * 2)) - bits_at(diagonal)


def test_an_outermost_line_of_walls_passes_for_the_edge_until_a_gap_is_found():
    survey, beyond = Survey(), bits_at([(2, 0)])
    for column in range(5):
        assert survey.window(0).unknown & beyond
        survey.learn(tile_at(1, column), clear=False)
    assert survey.window(0).walls & beyond
    assert survey.window(0).unknown & bits_at([(1, -1)])
    survey.learn(tile_at(1, 5), clear=True)
    assert survey.window(0).unknown & beyond
