"""Jobs and workers go by measured time."""

import pytest

from scenes.experiments import compare
from scenes.experiments.execution.jobs import JobReport
from scenes.experiments.execution.progress import Forecast, SceneProgress
from scenes.scene_file import load_scene
from scenes.simulation.batching import RunRequest


def spend(progress, runs, seconds):
    seeds = range(len(progress.results), len(progress.results) + runs)
    progress.add(JobReport([(RunRequest((), seed), {}) for seed in seeds], 0, seconds))


@pytest.mark.parametrize(("seconds_per_run", "size"), [(0.001, 2000), (0.1, 20), (30, 1)])
def test_a_job_takes_about_two_seconds_whatever_the_tick_limit(seconds_per_run, size):
    progress = SceneProgress(load_scene("wumpus", abstract=True))
    assert progress.job_size(100_000, 100_000, workers=2) == 1
    spend(progress, 500, 500 * seconds_per_run)
    assert progress.job_size(100_000, 100_000, workers=2) == size


def test_the_time_left_leaves_out_start_up(monkeypatch):
    clock = iter([0, 50, 54])
    monkeypatch.setattr("scenes.experiments.execution.progress.time.monotonic", lambda: next(clock, 54))
    forecast = Forecast([progress := SceneProgress(load_scene("arena"))], total=100)
    assert forecast.seconds_left() is None
    spend(progress, 10, 2)
    assert forecast.seconds_left() is None
    spend(progress, 40, 8)
    assert forecast.seconds_left() == pytest.approx(5), "40 runs took 4 s, and 50 are left"


def test_workers_start_only_once_much_work_is_seen_to_be_left(monkeypatch):
    def workers_used(seeds):
        counts = set()
        runs = compare([scene], seeds, progress=lambda state: counts.add(state.workers)).runs
        assert [run["seed"] for run in runs] == list(range(seeds))
        return counts

    scene = load_scene("wumpus", abstract=True)
    monkeypatch.setattr("scenes.experiments.execution.study._cores", lambda: 2)
    assert workers_used(20) == {1}
    monkeypatch.setattr(Forecast, "cpu_seconds_left", lambda self: 60)
    monkeypatch.setattr(Forecast, "cpu_seconds_spent", property(lambda self: self._scenes[0].done))
    assert workers_used(20) == {1, 2}
