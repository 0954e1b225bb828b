"""What must hold for every game in the registry. A new game is tested here without an edit."""

import subprocess
import sys

import gymnasium
import pytest
from gymnasium.utils.env_checker import check_env

import scenes
import scenes.gym
from scenes.games import GAME_PLANNERS, GAMES, REGISTRY
from scenes.recording.reader import Recording
from scenes.recording.verify import first_difference
from scenes.remote import client
from scenes.remote.connection import decoded, encoded
from scenes.simulation.game_runner import GameRunner
from tests.scenes.remote.loopback import serving
from tests.scenes.test_fairness import is_of_the_true_world
from world.game import play_turns

SEED = 14  # no game ends at its first action
TICKS = 100

every_game = pytest.mark.parametrize("game", REGISTRY)
both_ways = pytest.mark.parametrize("abstract", [False, True], ids=["body", "abstract"])


def scene_of(game, brain=None, ticks=TICKS, abstract=False):
    scene = scenes.load(REGISTRY[game].scene, brain, ticks=ticks, abstract=abstract)
    assert scene.game == game
    return scene


@pytest.mark.parametrize(
    ("game", "brain"), [(game, brain) for game in REGISTRY for brain in GAME_PLANNERS[game]]
)
def test_each_planner_plays_the_same_with_a_body_and_without(game, brain):
    embodied = scenes.run(scene_of(game, brain, ticks=300), seed=SEED)
    actions, plugin = embodied["actions"], GAMES[game]
    assert actions > 0
    scene = scene_of(game, brain, ticks=actions, abstract=True)
    abstract = scenes.run(scene, seed=SEED)
    assert abstract["score"] == embodied["score"] >= plugin.lowest_score(scene.settings, None, actions)
    assert abstract["outcome"] == embodied["outcome"]
    own = abstract.keys() - {"scene", "map", "brain", "seed", "outcome", "ticks", "actions", "score"}
    assert own == plugin.measure_info.keys() <= embodied.keys()


@every_game
@both_ways
def test_a_recording_verifies(game, abstract, tmp_path):
    scene = scene_of(game, abstract=abstract)
    scenes.record(scene, SEED, tmp_path / "run.mcap")
    recording = Recording(tmp_path / "run.mcap")
    assert recording.result == scenes.run(scene, seed=SEED)
    assert first_difference(recording) is None


@every_game
@both_ways
def test_a_remote_planner_gets_the_local_result(game, abstract):
    scene = scene_of(game, abstract=abstract)
    with serving(scene, seed=SEED) as server:
        assert client.play(server.address) == scenes.run(scene, seed=SEED)


@every_game
def test_rules_and_percepts_survive_the_socket(game):
    runner = GameRunner(scene_of(game), SEED)
    plugin, played = runner.plugin, runner.game

    def sent(value):
        return decoded(encoded({"type": "test", "value": value}))["value"]

    def decide(percept):
        assert plugin.read_percept(played.rules, sent(plugin.write_percept(percept))) == percept
        action = runner.planner.decide(percept)
        assert plugin.parse_action(played, sent(action)) == action and plugin.action_name(played, action)
        return action

    assert plugin.read_rules(sent(plugin.write_rules(played.rules))) == played.rules
    assert list(play_turns(played, decide, 30))
    for read in (lambda: plugin.read_rules({"x": 1}), lambda: plugin.read_percept(played.rules, "x")):
        with pytest.raises(scenes.UserError):
            read()


@every_game
@both_ways
def test_its_environment_takes_any_action_and_pays_the_score(game, abstract):
    env = gymnasium.make(f"animats/{REGISTRY[game].scene.title()}-v0", body=not abstract, steps=8).unwrapped
    check_env(env, skip_render_check=True)
    env.action_space.seed(0)
    (_, info), total = env.reset(seed=SEED), env.task.scene.start(SEED).score
    while "result" not in info:
        assert info["action_mask"].any()
        observation, reward, _, _, info = env.step(env.action_space.sample())
        assert observation in env.observation_space
        total += reward
    assert total == pytest.approx(info["result"]["score"])


@every_game
def test_the_import_contract_hides_its_true_world(game):
    runner = GameRunner(scene_of(game), SEED)
    assert is_of_the_true_world(runner.game) and is_of_the_true_world(runner.embodiment)


@pytest.mark.parametrize(
    ("code", "unwanted"),
    [
        ("import scenes.cli.listing as listing; listing.list_all()", "numba"),
        ("import scenes.gym", "numba"),
        ("from scenes.games import GAMES; list(GAMES.values())", "gymnasium"),
    ],
)
def test_no_game_slows_the_start_of_what_does_not_play_it(code, unwanted):
    subprocess.run(
        [sys.executable, "-c", f"{code}; import sys; assert {unwanted!r} not in sys.modules"], check=True
    )
