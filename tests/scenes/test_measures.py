import numpy as np
import pytest
import shapely

from scenes.scene_file import load_scene
from scenes.simulation import Run, Simulation
from world.percepts import TICK


@pytest.mark.parametrize(
    ("name", "spec"), [("stairs", "stalker"), ("stairs", "wander"), ("crowd", "stalker")]
)
def test_measures_match_their_definitions_applied_to_the_whole_path(name, spec):
    simulation = Simulation([Run.of(load_scene(name, spec, ticks=700), 2)])
    count = simulation.bodies.animats
    states = [simulation.bodies.state[:count].copy()]
    while not simulation.finished:
        simulation.tick()
        states.append(simulation.bodies.state[:count].copy())
    heading, x, y, vx, vy, _ = np.moveaxis(states, 2, 0)
    speed, [result] = vx * np.cos(heading) + vy * np.sin(heading), simulation.finish()

    assert result["distance"] == pytest.approx(np.hypot(np.diff(x, axis=0), np.diff(y, axis=0)).sum())
    jerk = np.diff(speed, 2, axis=0, prepend=0) / TICK**2
    assert result["jerk"] == pytest.approx(np.sqrt(np.mean(jerk**2)))
    edges = shapely.multilinestrings(simulation.runs[0].placement.terrain.edges()[0].reshape(-1, 2, 2))
    gaps = shapely.distance(edges, shapely.points(x, y)) - 0.2
    assert result["following"] == pytest.approx(((speed >= 0.2) & (gaps <= 0.5))[1:].mean())

    longest = 0
    for first, animat in np.ndindex(x.shape):
        away = np.hypot(x[first:, animat] - x[first, animat], y[first:, animat] - y[first, animat]) >= 0.2
        longest = max(longest, np.ptp(heading[first:, animat][~np.logical_or.accumulate(away)]))
    assert 0.85 * np.degrees(longest) <= result["longest_spin_deg"] <= np.degrees(longest) + 1e-9
