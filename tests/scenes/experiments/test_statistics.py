import numpy as np
import pytest
from scipy import stats

from benchmarks.intervals import POPULATIONS, coverage, false_alarms
from scenes.experiments import compare
from scenes.experiments.analysis.scene_info import SceneInfo
from scenes.experiments.analysis.significance import Arm, differences
from scenes.experiments.analysis.statistics import Estimate, estimate, holm, paired
from scenes.measures.info import MeasureInfo
from scenes.scene_file import load_scene

YES_OR_NO = MeasureInfo(1, "", 0, 1, "yes_or_no")
SHARE, COUNT = MeasureInfo(1, "", 0, 1, "share"), MeasureInfo(-1, "", 0, 3000, "count")
TIME = MeasureInfo(-1, "", 0.1, 6000)


@pytest.mark.parametrize("count", [2, 7, 3000])
def test_without_a_range_it_is_never_bolder_than_student_and_agrees_on_large_samples(count):
    first, second = np.random.default_rng(count).normal(3, 2, (2, 1, count))
    (change, p_value), test = paired(first, second), stats.ttest_rel(second[0], first[0])
    low, high = test.confidence_interval()
    assert change.low <= low + 1e-9 and change.high >= high - 1e-9 and p_value >= test.pvalue - 1e-9
    assert count < 3000 or change.interval == pytest.approx([low, high], abs=0.05 * (high - low))


@pytest.mark.parametrize("ones", [0, 1, 11, 20])
def test_shares_get_exact_binomial_intervals(ones):
    share = estimate((np.arange(20) < ones)[None].astype(float), YES_OR_NO)
    assert share.interval == pytest.approx(stats.binomtest(ones, 20).proportion_ci(), abs=1e-9)


def test_a_change_of_share_is_tested_on_the_pairs_that_disagree_and_its_interval_covers():
    first, second = np.array([[[1.0] * 2 + [0] * 9 + [1] * 5], [[0] * 2 + [1] * 14]])
    assert paired(first, second, YES_OR_NO)[1] == pytest.approx(stats.binomtest(2, 11).pvalue)
    draws = np.random.default_rng(0).random((2000, 2, 1, 20)) < np.array([0.6, 0.9])[:, None, None]
    changes = [paired(*draw.astype(float), YES_OR_NO)[0] for draw in draws]
    assert np.mean([change.low <= 0.3 <= change.high for change in changes]) >= 0.94


def test_over_several_maps_the_seed_is_the_unit():
    sample = np.random.default_rng(1).normal(size=(3, 12)) + np.array([[0], [100], [500]])
    assert estimate(sample).interval == pytest.approx(estimate(sample.mean(axis=0)[None]).interval)
    assert estimate(sample[:, :1]) == estimate(sample[:, :1].T)


def test_missing_values_and_tiny_samples():
    assert estimate(np.array([[np.nan, 1, 3, np.nan]])) == estimate(np.array([[1.0, 3]]))
    assert estimate(np.array([[np.nan]])) == Estimate(None, None, None, 0)
    assert paired(np.array([[1.0]]), np.array([[9.0]])) == (Estimate(8, None, None, 1), None)
    assert paired(np.zeros((1, 3)), np.ones((1, 3)))[1] >= 0.25, "three equal differences prove nothing"


@pytest.mark.parametrize("ones", [0, 1, 11, 20])
def test_a_measure_from_0_to_1_that_takes_only_its_ends_gets_the_binomial_interval(ones):
    found = estimate((np.arange(20) < ones)[None].astype(float), SHARE)
    assert found.interval == pytest.approx(stats.binomtest(ones, 20).proportion_ci(), abs=1e-9)


def test_the_beta_distribution_stands_in_for_drawing_the_bootstrap():
    random = np.random.default_rng(0)
    sample = random.beta(4, 1, 20)
    weights = random.dirichlet(np.ones(21), 40_000)
    drawn = [np.quantile(weights @ np.r_[sample, end], level) for end, level in ((0, 0.025), (1, 0.975))]
    assert estimate(sample[None], SHARE).interval == pytest.approx(drawn, abs=0.015)


@pytest.mark.parametrize("info", [SHARE, COUNT, TIME])
def test_intervals_hold_the_mean_stay_in_range_and_agree_with_their_test(info):
    random, width = np.random.default_rng(0), info.high - info.low
    for _ in range(300):
        shape = 2, random.integers(1, 4), random.integers(2, 9)
        first, second = info.low + width * random.beta(*random.choice([0.01, 0.3, 30], 2), shape)
        first[random.random(first.shape) < 0.2] = np.nan
        found, (change, p_value) = estimate(first, info), paired(first, second, info)
        if found.low is not None:
            assert info.low <= found.low <= found.mean <= found.high <= info.high and found.low < found.high
            assert -width <= change.low <= change.mean <= change.high <= width
            assert p_value is None or p_value >= 0.05 or not change.low < 0 < change.high


def test_equal_runs_claim_no_certainty():
    none, one_in_six = np.zeros((1, 20)), 1 - 0.025 ** (1 / 20)
    assert estimate(none, COUNT).interval == pytest.approx([0, one_in_six])
    assert estimate(none + 1, SHARE).interval == pytest.approx([1 - one_in_six, 1])
    change, p_value = paired(none, none, COUNT)
    assert change.interval == pytest.approx([-one_in_six, one_in_six]) and p_value is None
    assert estimate(none + 40, TIME).low < 40 < estimate(none + 40, TIME).high


def test_a_few_scattered_times_have_a_positive_lower_end():
    assert estimate(np.array([[200.0, 900, 1430]]), TIME).low > 50


@pytest.mark.parametrize("name", POPULATIONS)
def test_coverage_and_false_alarms_on_skewed_and_rare_event_data(name):
    ours, students, _ = coverage(POPULATIONS[name], 100, trials=300)
    assert ours >= max(students, 0.9)
    # A third of such small samples hold no burst, and so no hint of how large one is.
    assert coverage(POPULATIONS[name], 20, trials=300)[0] >= (0.55 if "bursts" in name else 0.92)
    assert false_alarms(POPULATIONS[name], 20, trials=300)[0] <= 0.05


def test_holm():
    assert holm([0.01, 0.04, 0.03, 0.005]) == pytest.approx([0.03, 0.06, 0.06, 0.02])
    assert holm([]) == []


def test_a_brain_differs_from_itself_on_independent_noise_about_once_in_twenty():
    scene = load_scene("stairs", "wander", values={"world.start": "[7, 3]"}, ticks=100)
    runs = compare([scene], 8000, workers=1).runs
    measures = ["distance", "following", "longest_spin_deg", "jerk"]
    info = SceneInfo.of(scene)
    sets = [Arm.of("wander", info, runs[first : first + 10], measures) for first in range(0, 8000, 10)]
    studies = [differences([pair], measures) for pair in zip(sets[::2], sets[1::2], strict=True)]
    assert 0 < np.mean([study[0].p_value < 0.05 for study in studies]) <= 0.08
    assert np.mean([any(each.found for each in study) for study in studies]) <= 0.08


def test_rounding_errors_are_neither_a_difference_nor_evidence_of_a_steady_one():
    first = np.array([[1.1474574111954972, 1.1474574111955103]])
    second = np.array([[1.1474571983355095, 1.1474571983355102]])
    assert paired(first, second)[1] >= 0.5  # two seeds that agree are a coin's toss
    many = np.linspace(1, 2, 30)[None]
    found, p_value = paired(many, np.nextafter(many, 3))
    assert (found.mean, p_value) == (0, None)
