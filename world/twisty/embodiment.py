"""The token maze laid out in metres, for a player with a body."""

import math
from functools import lru_cache

import numpy as np
import shapely

from world.game import Pose
from world.geometry.placement import Placement
from world.geometry.terrain import NOWHERE, Terrain
from world.overlays import Graph, Prop, Thing
from world.twisty import doorways
from world.twisty.doorways import (
    DOOR_WIDTH,
    DOORWAY_END,
    TOKEN_SPOT,
    WALL,
    HandleToken,
    LeaveRoom,
    bearing,
    toward,
)
from world.twisty.game import TwistyGame
from world.twisty.moves import EXITS, RoomKind, TwistyMove, letter

_HALF_SIDE = DOORWAY_END + 3
_NUMBERS_AT = DOORWAY_END + 1.5


class Chamber:
    """One ten-sided chamber that stands for every room. A body that leaves is put back at its centre."""

    _graph: Graph | None

    def __init__(self, game: TwistyGame, radius: float) -> None:
        self._game, self._radius = game, radius
        self._open, self._shut = _terrain(radius, EXITS), _terrain(radius, 1)
        self.placement = Placement(
            self._terrain(),
            np.array([self.pose()]),
            np.empty((0, 2)),
            NOWHERE,
            variants=(self._open, self._shut),
        )
        self._enter()

    def action_for(self, completed_action: HandleToken | LeaveRoom, x: float, y: float) -> TwistyMove | None:
        """The move through the doorway that the body is in, or None if it has only handled a token."""
        if isinstance(completed_action, HandleToken):
            self._token_move, self._props = completed_action, self._room_props(token=completed_action.drop)
            return None
        middle = _HALF_SIDE * self._radius
        return TwistyMove(doorways.door_at(x - middle, y - middle), *self._token_move)

    def follow(self, action: TwistyMove) -> Terrain:
        self._enter()
        return self._terrain()

    def pose(self) -> Pose:
        """The chamber's centre, facing door 0. It is the same after every move, and so reveals nothing."""
        return *self._at(0, 0), bearing(0)

    def props(self) -> tuple[Prop, ...]:
        return self._props

    def graph(self) -> Graph:
        if self._graph is None:
            self._graph = self._game.graph()
        return self._graph

    def _enter(self) -> None:
        self._token_move = HandleToken(None, False)
        self._props = self._room_props(self._game.percept.token)
        self._graph = None

    def _terrain(self) -> Terrain:
        return self._open if self._game.percept.room is RoomKind.ORDINARY else self._shut

    def _at(self, x: float, y: float) -> tuple[float, float]:
        return (_HALF_SIDE + x) * self._radius, (_HALF_SIDE + y) * self._radius

    def _room_props(self, token: int | None) -> tuple[Prop, ...]:
        kind, width = self._game.percept.room, DOOR_WIDTH * self._radius
        props = [
            Prop(Thing.SIGN, *self._at(*toward(door, _NUMBERS_AT)), width, label=str(door))
            for door in range(EXITS)
        ]
        if kind is not RoomKind.ORDINARY:
            props += [
                Prop(Thing.DOOR, *self._at(*toward(door, WALL)), width, angle=bearing(door))
                for door in range(1, EXITS)
            ]
            props.append(
                Prop(Thing.HOME if kind is RoomKind.START else Thing.ITEM, *self._at(0, 4.5), 2 * width)
            )
        label = "" if token is None else letter(token)
        return (*props, Prop(Thing.TOKEN, *self._at(*TOKEN_SPOT), 2.5 * self._radius, label=label))


@lru_cache(maxsize=16)
def _terrain(radius: float, open_doors: int) -> Terrain:
    def doorway(door: int) -> shapely.Polygon:
        middle = shapely.LineString([(0, 0), toward(door, DOORWAY_END)])
        return middle.buffer(DOOR_WIDTH / 2, cap_style="flat")

    to_corner = WALL / math.cos(math.pi / EXITS)
    hall = shapely.Polygon([toward(door + 0.5, to_corner) for door in range(EXITS)])
    floor = shapely.union_all([hall, *map(doorway, range(open_doors))])
    rock = shapely.box(-_HALF_SIDE, -_HALF_SIDE, _HALF_SIDE, _HALF_SIDE) - floor
    side = 2 * _HALF_SIDE * radius
    return Terrain(size=(side, side), solids=shapely.transform(rock, lambda xy: (xy + _HALF_SIDE) * radius))
