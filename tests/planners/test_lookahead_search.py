import numpy as np
import pytest

from benchmarks.plain_lookahead import PlainLookahead, random_model
from planners.lookahead import BELIEF_PLANNERS, search
from planners.lookahead.planner import LookaheadPlanner
from planners.lookahead.search import Lookahead
from world.beliefs.game import BeliefGame
from world.beliefs.hunt import hunt_of
from world.beliefs.modelling import Description, Effect
from world.core.errors import UserError
from world.formats.models import read_model
from world.parameters import Settings


def at_start(model, depth):
    return Lookahead(model).search(model.start, model.start_belief, depth)


@pytest.mark.parametrize("closed_form", [True, False])
def test_values_equal_plain_recursion(closed_form, monkeypatch):
    if not closed_form:
        monkeypatch.setattr(search, "leaf_values_of", lambda model: None)
    random = np.random.default_rng(0)
    for model in map(random_model, range(30)):
        ours, plain = Lookahead(model), PlainLookahead(model)
        visible = int(random.choice(np.flatnonzero(list(map(len, model.legal)))))
        belief = random.dirichlet(np.ones(len(model.hidden[visible])))
        by_depth = []
        for depth in range(1, 5):
            decision, expected = (
                ours.search(visible, belief, depth),
                plain.action_values(visible, belief, depth),
            )
            by_depth.append(max(expected))
            assert decision.action_values == pytest.approx(expected, abs=1e-9)
            assert decision.by_depth == pytest.approx(by_depth, abs=1e-9)
            assert decision.action == model.legal[visible][np.argmax(expected)]


@pytest.mark.parametrize(
    ("name", "optimum"),
    [("tiger.95", 19.371368), ("three_state", 20.826568), ("1d", 1.260344), ("parr95.95", 7.201040)],
)
def test_deep_searches_reach_the_known_optima(data, name, optimum):
    model = read_model(data / "pomdp" / f"{name}.POMDP")
    assert at_start(model, 300).value == pytest.approx(optimum, abs=1e-5)
    deepest = at_start(model, 3000)
    assert deepest.value == pytest.approx(optimum, abs=2e-6) and deepest.beliefs < 1000


def test_values_match_published_alpha_vectors_at_any_belief(data):
    model = read_model(data / "pomdp/three_state.POMDP")
    vectors = np.array((data / "pomdp/three_state.alpha").read_text().split(), float).reshape(-1, 4)[:, 1:]
    for belief in np.random.default_rng(0).dirichlet(np.ones(3), 10):
        value = Lookahead(model).search(model.start, belief, 300).value
        assert value == pytest.approx((vectors @ belief).max(), abs=1e-6)


def test_every_public_model_plans(data):
    paths = sorted(data.glob("pomdp/*.POMDP"))
    assert len(paths) >= 8
    for model in map(read_model, paths):
        expected = PlainLookahead(model).value(model.start, model.start_belief, 3)
        assert at_start(model, 3).value == pytest.approx(expected, abs=1e-9)


def test_depth_zero_is_worth_nothing():
    decision = at_start(hunt_of(Settings()).model, 0)
    assert decision.value == 0 and set(decision.values.values()) == {0}


@pytest.mark.parametrize("depth", [1, 2, 3, 50])
@pytest.mark.parametrize("actions", [("whole", "parts"), ("parts", "whole")])
def test_ties_go_to_the_first_action_despite_rounding(actions, depth):
    payoffs = {"whole": 0.3, "parts": 0.1 + 0.2}
    model = Description(
        actions=actions, hidden={"x": [0]}, start={"x": 0}, step=lambda _, action: Effect({}, payoffs[action])
    ).build()
    decision = at_start(model, depth)
    assert decision.action == 0 and decision.value == pytest.approx(0.3 * depth)


def test_a_search_too_large_is_refused_with_the_depth_that_fits(monkeypatch):
    monkeypatch.setattr(search, "_GRAPH_SIZES", (2**6, 2**12))
    model = hunt_of(Settings()).model
    with pytest.raises(UserError, match=r"depth 40 .* too large; the deepest that fits there is 5"):
        at_start(model, 40)
    assert at_start(model, 5).depth == 5
    with pytest.raises(UserError, match="too large"):
        at_start(model, 6)


def test_beliefs_are_the_frequencies_of_the_hidden_states():
    """Over many games, the true state's indicator less the belief averages to nothing."""
    model, errors = hunt_of(Settings()).model, []
    for seed in range(1500):
        game, planner = BeliefGame(model, seed), BELIEF_PLANNERS["random"].build(model, Settings(), seed)
        for _ in range(4):
            action = planner.decide(game.percept)
            if game.actions == 3:
                assert planner.belief[game.hidden] > 0
                errors.append(planner.belief[game.hidden] - planner.belief @ planner.belief)
            game.act(action)
            if game.outcome:
                break
    assert abs(np.mean(errors)) < 3 * np.std(errors) / len(errors) ** 0.5 < 0.02


def test_bayes_rule_and_impossible_observations(data):
    model = read_model(data / "pomdp/tiger.95.POMDP")
    with pytest.raises(UserError, match="'obs-left' is impossible at the start"):
        LookaheadPlanner(model, 3).decide(0)
    planner = LookaheadPlanner(model, 3)
    assert [planner.decide(percept) for percept in (model.start, 0, 0)][:2] == [0, 0]
    assert planner.belief == pytest.approx(np.array([0.85**2, 0.15**2]) / 0.745)
    assert (planner.source, planner.from_search, tuple(planner.values)) == ("search", 3, model.actions)
    for percept in (model.start, 99, -1):
        with pytest.raises(UserError, match="is impossible after"):
            planner.decide(percept)


def test_deeper_search_hunts_better_and_never_dithers():
    model, means = hunt_of(Settings()).model, []
    for depth in (1, 3):
        games = [BeliefGame(model, seed) for seed in range(150)]
        for game in games:
            planner = LookaheadPlanner(model, depth)
            while not game.outcome and game.actions < 100:
                game.act(planner.decide(game.percept))
        means.append(np.mean([game.score for game in games]))
    assert means[1] > means[0] + 8 and {game.outcome for game in games} == {"goal"}
