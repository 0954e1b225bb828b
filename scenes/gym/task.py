"""What an environment's keyword arguments ask for."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from numbers import Integral
from pathlib import Path

import numpy as np

from animats.brain import PERIOD
from scenes.episode import with_puppet
from scenes.gym.rewards import REWARDS, usual_reward
from scenes.limits import MAX_SEED, MAX_TICKS
from scenes.scene import Scene
from scenes.scene_file import load_scene
from scenes.scene_toml import read_scene
from world.errors import UserError, unknown
from world.percepts import TICK
from world.placement import GOAL

GAME_REWARDS = ("score", "final")


@dataclass(frozen=True)
class Task:
    scene: Scene
    """Its brain is a puppet."""
    reward: str
    steps: int
    """An episode is cut off after this many, if the scene's tick limit has not come first."""

    @classmethod
    def of(
        cls,
        scene: str | Path | Scene | None = None,
        map: str | Path | None = None,
        settings: Mapping[str, object] | None = None,
        ticks: int | None = None,
        steps: int | None = None,
        body: bool = False,
        reward: str | None = None,
    ) -> "Task":
        if scene is None:
            raise UserError("say which scene, as in gymnasium.make('animats/Scene-v0', scene='my.toml')")
        ticks = None if ticks is None else whole_number("ticks", ticks, 1, MAX_TICKS)
        steps = MAX_TICKS if steps is None else whole_number("steps", steps, 1, MAX_TICKS)
        try:
            base = with_puppet(scene if isinstance(scene, Scene) else read_scene(str(scene)))
            loaded = load_scene(
                base, None, Path(map) if map else None, settings, ticks, bool(base.game) and not body
            )
        except UserError as error:
            raise UserError(_in_keywords(str(error))) from None
        if loaded.game:
            return cls(loaded, _chosen(reward or GAME_REWARDS[0], GAME_REWARDS), steps)
        reward = _chosen(reward or usual_reward(loaded), tuple(REWARDS))
        if reward == "goal" and not loaded.settings[GOAL]:
            raise UserError(f"reward: 'goal' needs a goal; add settings={{'{GOAL.key}': True}}")
        wanted = dict.fromkeys([*loaded.measures, *REWARDS[reward].measures])
        measures = tuple(name for name in wanted if name != "map_accuracy")  # we cannot see an agent's map
        limit = min(loaded.ticks, steps * ticks_a_step(loaded))
        return cls(replace(loaded, measures=measures, ticks=limit), reward, steps)


def ticks_a_step(scene: Scene) -> int:
    """In a free-form world."""
    return round(scene.settings[PERIOD] / TICK)


def world_seed(seed: int | None, random: np.random.Generator) -> int:
    """The seed of an episode's run: the one that `reset` was given, or else the generator's next."""
    return int(random.integers(MAX_SEED)) if seed is None else whole_number("seed", seed, 0, MAX_SEED)


def whole_number(name: str, given: object, low: int, high: int) -> int:
    if isinstance(given, bool) or not (isinstance(given, Integral) and low <= int(given) <= high):
        raise UserError(f"{name}: should be a whole number from {low} to {high:,}, not {given!r:.40}")
    return int(given)


def _chosen(reward: str, names: tuple[str, ...]) -> str:
    if reward not in names:
        raise unknown("reward", str(reward), names)
    return reward


def _in_keywords(message: str) -> str:
    """Loading a scene speaks of the command's options."""
    for option, keyword in (
        ("--set", "settings"),
        ("add --abstract", "leave out body=True"),
        ("--ticks", "ticks="),
        ("--map", "map="),
        ("--seed", "reset(seed=)"),
    ):
        message = message.replace(option, keyword)
    return message
