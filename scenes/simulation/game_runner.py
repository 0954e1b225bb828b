"""A scene's game together with the planner that plays it, and a whole game without a body."""

from collections.abc import Callable
from functools import cached_property, partial
from typing import Any

from animats.custom.errors import error_for_result
from planners.base import Planner
from scenes.definition.scene import Scene
from scenes.games import GAMES
from scenes.games.base import Measured
from scenes.simulation.results import Result, result_of
from world.core.errors import UserError
from world.core.rng import stream_seed
from world.game import Embodiment, Outcome, play_turns


class CheckedPlanner:
    """A wrapper that checks a planner's actions as they are chosen, before a body sets out on one."""

    def __init__(self, planner: Planner[Any, Any], name: str, check: Callable[[object], object]) -> None:
        self._planner, self._name, self._check = planner, name, check
        self.idle, self.overlay = planner.idle, planner.overlay
        self.latest: tuple[int, object] = 0, None
        """How many actions it has chosen, and the last of them."""

    @property
    def reason(self) -> str:
        return self._planner.reason

    def decide(self, percept: object, /) -> object:
        given = self._planner.decide(percept)
        try:
            self.latest = self.latest[0] + 1, self._check(given)
        except UserError as error:
            raise error_for_result(self._name, f"at action {self.latest[0]}", given, str(error)) from None
        return self.latest[1]


class GameRunner:
    """One run's game, with its plug-in and its planner. All three are the same with a body as without."""

    def __init__(self, scene: Scene, seed: int) -> None:
        assert scene.brain.planner, "a game's brains have planners"
        self._scene, self._seed = scene, seed
        self.plugin = GAMES[scene.game]
        self.game = scene.start(seed)
        self.planner = scene.brain.planner(self.game.rules, scene.settings, stream_seed(seed, "brain"))
        self.checked: CheckedPlanner | None = None
        """The planner behind a check, if it is a user's or an external one."""
        if scene.brain.is_foreign:
            check = partial(self.plugin.parse_action, self.game)
            self.checked = CheckedPlanner(self.planner, scene.brain.name, check)
        self.player: Planner[Any, Any] = self.checked or self.planner
        """What to ask for actions."""
        self._last_action: object = None

    @cached_property
    def embodiment(self) -> Embodiment:
        return self.plugin.embodiment(self.game, self._scene.settings)

    def note_action(self, action: object) -> None:
        """Remember an action that the game has taken, for `last_action`."""
        self._last_action = action

    @property
    def last_action(self) -> str:
        """The name of the latest action. There must have been one."""
        return self.plugin.action_name(self.game, self._last_action)

    def measures(self, costly: bool = True) -> Measured:
        """The actions and the score so far, and the game's own measures if `costly`."""
        own = self.plugin.measures(self.game, self.planner) if costly else {}
        return {"actions": self.game.actions, "score": self.game.score, **own}

    def shortfall(self) -> str:
        """What a player that has ended the game as done has left undone, if anything."""
        return self.plugin.shortfall(self.game) if self.game.outcome == "done" else ""

    def result(self, otherwise: Outcome) -> Result:
        """The result of play without a body. Its outcome is `otherwise` if the game is not over."""
        outcome, actions = self.game.outcome or otherwise, self.game.actions
        return result_of(self._scene, self._seed, outcome, actions, self.measures(), self.shortfall())


def play(scene: Scene, seed: int) -> Result:
    """Play a whole game without a body. The scene's tick limit counts actions."""
    runner = GameRunner(scene, seed)
    for _ in play_turns(runner.game, runner.player.decide, scene.ticks):
        pass
    return runner.result("timeout")
