"""The hunt laid out in metres, for a player with a body."""

from functools import lru_cache

import numpy as np

from world.beliefs.game import BeliefGame
from world.beliefs.hunt import PITCH, ROOM, WALL, Hunt, centre_of
from world.core.rng import stream
from world.game import Pose
from world.geometry.grid import Grid
from world.geometry.placement import Placement
from world.geometry.terrain import NOWHERE, Terrain
from world.overlays import Prop, Thing

_DOOR = 5
_PREY_CORNER = 3.5, -3.5


class House:
    """The hunt's terrain, a grid of rooms joined by doors, with the prey as a secret prop."""

    def __init__(self, game: BeliefGame, hunt: Hunt, radius: float) -> None:
        self._game, self._hunt, self._radius = game, hunt, radius
        self.placement = Placement(_terrain(hunt, radius), np.array([self.pose()]), np.empty((0, 2)), NOWHERE)
        self._find_prey()

    def action_for(self, completed_action: int, x: float, y: float) -> int:
        return completed_action

    def follow(self, action: int) -> None:
        self._find_prey()

    def pose(self) -> Pose:
        x, y = centre_of(self._hunt.room_of(self._game.percept), self._hunt.columns)
        return x * self._radius, y * self._radius, 0.0

    def props(self) -> tuple[Prop, ...]:
        return self._props

    def graph(self) -> None:
        return None

    def _find_prey(self) -> None:
        room = self._hunt.prey_room(self._game.percept, self._game.hidden)
        x, y = (np.add(centre_of(room, self._hunt.columns), _PREY_CORNER) * self._radius).tolist()
        self._props = (Prop(Thing.PREY, x, y, 5 * self._radius, secret=True),)


@lru_cache(maxsize=8)
def _terrain(hunt: Hunt, radius: float) -> Terrain:
    """The walls. The model says only which rooms are joined, so a body must find each door for itself."""
    inside = np.arange(PITCH) >= WALL
    free = np.pad(np.tile(np.outer(inside, inside), (hunt.rows, hunt.columns)), (0, WALL))
    offsets = stream(0, "doors").integers(1, ROOM - _DOOR, len(hunt.doors)).tolist()
    for (lower, higher), offset in zip(hunt.doors, offsets, strict=True):
        bottom, left = (PITCH * index for index in divmod(higher, hunt.columns))
        along = WALL + offset
        if higher - lower == hunt.columns:
            free[bottom : bottom + WALL, left + along : left + along + _DOOR] = True
        else:
            free[bottom + along : bottom + along + _DOOR, left : left + WALL] = True
    return Terrain(Grid.from_free(free, radius))
