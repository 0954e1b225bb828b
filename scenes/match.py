"""A scene's game together with the planner that plays it."""

from functools import cached_property

from scenes.games import GAMES
from scenes.games.kind import Measured
from scenes.results import Result, result_of
from scenes.scene import Scene
from world.streams import stream_seed
from world.venues import Venue


class Match:
    """It goes the same way with a body as without."""

    def __init__(self, scene: Scene, seed: int) -> None:
        assert scene.brain.planner, "a game's brains have planners"
        self._kind, self._settings = GAMES[scene.game], scene.settings
        self.game = scene.start(seed)
        self.planner = scene.brain.planner(self.game.rules, scene.settings, stream_seed(seed, "brain"))
        self._last_action: object = None

    @cached_property
    def venue(self) -> Venue:
        return self._kind.venue(self.game, self._settings)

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


def play(scene: Scene, seed: int) -> Result:
    """Without a body. The tick limit counts actions."""
    match = Match(scene, seed)
    game, planner = match.game, match.planner
    while not game.outcome and game.actions < scene.ticks:
        game.act(planner.decide(game.percept))
    return result_of(scene, seed, game.outcome or "timeout", game.actions, match.standing())
