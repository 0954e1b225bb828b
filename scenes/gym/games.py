"""Observations and actions in games. They use the rules, the percept and the player's own deeds alone."""

from abc import ABC, abstractmethod
from typing import Any, Generic

import numpy as np
from gymnasium.spaces import Box, Discrete
from numpy.typing import NDArray

from scenes.games.base import Played
from world.beliefs.game import BeliefGame
from world.core.errors import UserError
from world.game import Game
from world.tiles.game import TileGame
from world.tiles.moves import TileAction, TilePercept
from world.twisty.game import TwistyGame
from world.twisty.moves import EXITS, RoomKind, TwistyMove

Mask = NDArray[np.int8]
"""The type that `Discrete.sample` takes."""

_TAKE, _FIRST_DROP = 1, 2


class Encoding(ABC, Generic[Played]):
    """Each number of an observation is 0 or 1."""

    def __init__(self, signs: int, actions: int) -> None:
        self._signs, self._actions = signs, actions
        self.observation_space = Box(0, 1, (signs,), np.float32)
        self.action_space: Discrete[np.int64] = Discrete(actions)

    def observe(self, game: Played) -> NDArray[np.float32]:
        seen = np.zeros(self._signs, np.float32)
        seen[self._signs_in(game)] = 1
        return seen

    def mask(self, game: Played) -> Mask:
        mask = np.zeros(self._actions, np.int8)
        mask[self._open_in(game)] = 1
        return mask

    def move(self, game: Played, action: Any) -> object:
        """The game's action for a number, which is made legal if it is not."""
        number = np.asarray(action)
        if number.size != 1 or number.dtype.kind not in "iu" or not 0 <= number.item() < self._actions:
            raise UserError(f"an action is a whole number from 0 to {self._actions - 1}, not {action!r:.40}")
        return self._move_for(game, number.item())

    @abstractmethod
    def _signs_in(self, game: Played) -> list[int]: ...

    @abstractmethod
    def _open_in(self, game: Played) -> list[int]: ...

    @abstractmethod
    def _move_for(self, game: Played, number: int) -> object: ...


class _TileEncoding(Encoding[TileGame]):
    """Every action is legal. The mask leaves out those that the player can tell will do nothing."""

    def __init__(self, game: TileGame) -> None:
        super().__init__(len(TilePercept._fields), len(TileAction))

    def _signs_in(self, game: TileGame) -> list[int]:
        return [number for number, sign in enumerate(game.percept) if sign]

    def _open_in(self, game: TileGame) -> list[int]:
        works = {
            TileAction.GRAB: game.percept.item,
            TileAction.STOP: game.percept.home or not game.rules.quest,
            TileAction.SHOOT: game.arrows > 0,
        }
        return [action.value for action in TileAction if works.get(action, True)]

    def _move_for(self, game: TileGame, number: int) -> int:
        return number


class _TwistyEncoding(Encoding[TwistyGame]):
    """An action is `errand * EXITS + exit`. The errands are none, to take, and to drop each token."""

    def __init__(self, game: TwistyGame) -> None:
        super().__init__(len(RoomKind) + game.rules.tokens, (_FIRST_DROP + game.rules.tokens) * EXITS)

    def _signs_in(self, game: TwistyGame) -> list[int]:
        room, token = game.percept
        return [room.value] if token is None else [room.value, len(RoomKind) + token]

    def _open_in(self, game: TwistyGame) -> list[int]:
        exits = range(game.percept.room.exits)
        return [errand * EXITS + exit for errand in self._errands(game) for exit in exits]

    def _move_for(self, game: TwistyGame, number: int) -> TwistyMove:
        errand, exit = divmod(number, EXITS)
        errand = errand if errand in self._errands(game) else 0
        drop = errand - _FIRST_DROP if errand >= _FIRST_DROP else None
        return TwistyMove(exit % game.percept.room.exits, drop, errand == _TAKE)

    def _errands(self, game: TwistyGame) -> list[int]:
        if game.percept.token is not None:
            return [0, _TAKE]
        return [0, *(_FIRST_DROP + token for token in game.held)]


class _ModelEncoding(Encoding[BeliefGame]):
    def __init__(self, game: BeliefGame) -> None:
        super().__init__(len(game.rules.visible), len(game.rules.actions))

    def _signs_in(self, game: BeliefGame) -> list[int]:
        return [game.percept]

    def _open_in(self, game: BeliefGame) -> list[int]:
        return list(game.rules.legal[game.percept])

    def _move_for(self, game: BeliefGame, number: int) -> int:
        legal = self._open_in(game)
        if number in legal:
            return number
        return next((action for action in legal if game.rules.actions[action] == "listen"), legal[0])


def encoding_of(game: Game[Any, Any]) -> Encoding[Any]:
    """It serves all the games of one scene."""
    if isinstance(game, TileGame):
        return _TileEncoding(game)
    if isinstance(game, TwistyGame):
        return _TwistyEncoding(game)
    assert isinstance(game, BeliefGame), "each kind of game needs an encoding"
    return _ModelEncoding(game)
