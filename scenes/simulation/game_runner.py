"""A scene's game together with the planner that plays it."""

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
from world.game import Embodiment, Outcome


class _Checked:
    """A planner whose actions are checked as soon as they are chosen, before a body sets out on one."""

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
    """It goes the same way with a body as without."""

    def __init__(self, scene: Scene, seed: int) -> None:
        assert scene.brain.planner, "a game's brains have planners"
        self._kind, self._settings = GAMES[scene.game], scene.settings
        self._scene, self._seed = scene, seed
        self.game = scene.start(seed)
        self.planner = scene.brain.planner(self.game.rules, scene.settings, stream_seed(seed, "brain"))
        self.checked: _Checked | None = None
        """If the decisions come from outside animats, what stands between them and the game."""
        if scene.brain.is_foreign:
            self.checked = _Checked(
                self.planner, scene.brain.name, partial(self._kind.action_from, self.game)
            )
        self.player: Planner[Any, Any] = self.checked or self.planner
        """What to ask for actions."""
        self._last_action: object = None

    @cached_property
    def embodiment(self) -> Embodiment:
        return self._kind.embodiment(self.game, self._settings)

    def act(self, action: object) -> None:
        self.game.act(action)
        self._last_action = action

    @property
    def last_action(self) -> str:
        """In words."""
        return self._kind.name_of(self.game, self._last_action)

    def standing(self, costly: bool = True) -> Measured:
        own = self._kind.measures(self.game, self.planner) if costly else {}
        return {"actions": self.game.actions, "score": self.game.score, **own}

    def shortfall(self) -> str:
        """What a player that has ended the game as done has left undone, if anything."""
        return self._kind.shortfall(self.game) if self.game.outcome == "done" else ""

    def result(self, otherwise: Outcome) -> Result:
        """Of play without a body. It has the outcome `otherwise` if the game is not over."""
        outcome, actions = self.game.outcome or otherwise, self.game.actions
        return result_of(self._scene, self._seed, outcome, actions, self.standing(), self.shortfall())


def play(scene: Scene, seed: int) -> Result:
    """Without a body. The tick limit counts actions."""
    runner = GameRunner(scene, seed)
    game, planner = runner.game, runner.player
    while not game.outcome and game.actions < scene.ticks:
        game.act(planner.decide(game.percept))
    return runner.result("timeout")
