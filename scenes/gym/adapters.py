"""What an agent sees, does and earns in one episode: as the brain of bodies, or as the player of a game."""

from collections.abc import Sequence
from typing import Any

from scenes.gym.continuous_spaces import ContinuousSpaces, Observations
from scenes.gym.games import encoding_of
from scenes.gym.rewards import REWARDS
from scenes.gym.task import Task
from scenes.simulation.episode import Episode
from scenes.simulation.loop import Simulation
from scenes.simulation.session import EmbodiedSession
from world.game import Game


class BodyAdapter:
    def __init__(self, task: Task) -> None:
        self._spaces, self._reward = ContinuousSpaces(task.scene.settings), REWARDS[task.reward]
        self.spaces = self._spaces.observation_space, self._spaces.action_space

    def commands(self, episode: Episode, action: Any) -> Sequence[object]:
        commands: list[object] = self._spaces.commands(action).tolist()
        return commands

    def observe(self, episode: Episode) -> tuple[Observations, dict[str, Any]]:
        return self._spaces.observe(_simulation_of(episode))[0], {}

    def total_reward(self, episode: Episode) -> float:
        return float(self._reward.total(_simulation_of(episode))[0])


class GameAdapter:
    def __init__(self, task: Task) -> None:
        self._encoding = encoding_of(task.scene.start(task.scene.seed))
        self._withholds_score = task.reward == "final"
        self.spaces = self._encoding.observation_space, self._encoding.action_space

    def commands(self, episode: Episode, action: Any) -> Sequence[object]:
        return [self._encoding.move(_game_of(episode), action)]

    def observe(self, episode: Episode) -> tuple[Observations, dict[str, Any]]:
        game = _game_of(episode)
        return self._encoding.observe(game), {"action_mask": self._encoding.mask(game)}

    def total_reward(self, episode: Episode) -> float:
        return 0.0 if self._withholds_score and not episode.result else float(_game_of(episode).score)


def _simulation_of(episode: Episode) -> Simulation:
    assert isinstance(episode.session, EmbodiedSession)
    return episode.session.simulation


def _game_of(episode: Episode) -> Game[Any, Any]:
    assert episode.session.runner
    return episode.session.runner.game
