"""The paths that a report draws."""

import numpy as np

from scenes.experiments.report.replays import _bolder
from scenes.picture.world_view import trail_shapes


def test_every_stretch_of_a_path_is_drawn_bolder():
    stretches = trail_shapes(np.linspace([[0, 0]], [[5, 5]], 100))
    assert stretches and all(_bolder(each).pixels > 2 * each.pixels for each in stretches)
