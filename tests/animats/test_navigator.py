import math

import numpy as np
import pytest

from animats.navigation.navigator import Mode, Navigator
from animats.navigation.pilot import AnimatPercept
from world.parameters import Settings

ANGLES = np.linspace(-math.pi, math.pi, 360, endpoint=False)
WALLED_IN = AnimatPercept(0.0, 0.0, 0.0, ANGLES, np.full(360, 1.0), np.ones(360, bool), False)
IN_THE_OPEN = WALLED_IN._replace(feels=np.zeros(360, bool))


@pytest.mark.parametrize("retry", [False, True])
def test_with_no_route_it_gives_up_unless_told_to_retry_with_a_new_map(retry):
    navigator = Navigator(Settings(), WALLED_IN, (3.0, 0.0, 0.2), retry=retry)
    navigator.observe(WALLED_IN)
    assert navigator.decide(WALLED_IN) == (0, 0)
    assert navigator.mode == (Mode.TO_GOAL if retry else Mode.DONE)
    assert navigator.grid.marks.any() != retry

    navigator.observe(IN_THE_OPEN)
    forward, _ = navigator.decide(IN_THE_OPEN)
    assert (forward > 0) == retry
