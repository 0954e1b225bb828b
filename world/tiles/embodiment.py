"""A tile game laid out in metres, for a player with a body."""

import math

import numpy as np

from world.core.arrays import Bools
from world.game import Pose
from world.geometry.grid import Grid
from world.geometry.placement import Placement
from world.geometry.terrain import NOWHERE, Terrain
from world.overlays import Prop, Thing
from world.tiles.game import TileGame
from world.tiles.moves import TILE_IN_RADII, TileAction


class TileEmbodiment:
    """A tile game's terrain and props, with tiles that are `TILE_IN_RADII` body radii wide."""

    def __init__(self, game: TileGame, radius: float, secret: bool) -> None:
        """If `secret`, pictures show what lies on the board only when asked to."""
        self._game, self._tile, self._secret = game, TILE_IN_RADII * radius, secret
        terrain = Terrain(Grid.from_free(~game.board.walls, self._tile))
        self.placement = Placement(terrain, np.array([self.pose()]), np.empty((0, 2)), NOWHERE)
        self._props: tuple[Prop, ...] | None = None

    def action_for(self, completed_action: TileAction, x: float, y: float) -> TileAction:
        return completed_action

    def follow(self, action: TileAction) -> None:
        shows_arrow = self._props and self._props[-1].thing is Thing.ARROW
        if shows_arrow or action in (TileAction.GRAB, TileAction.SHOOT):
            self._props = None

    def pose(self) -> Pose:
        return *self._centre(self._game.row, self._game.column), self._game.heading * math.pi / 2

    def props(self) -> tuple[Prop, ...]:
        if self._props is None:
            game, board = self._game, self._game.board
            at_start = np.zeros_like(board.homes)
            at_start[board.start] = True
            self._props = (
                *self._on(board.homes & at_start, Thing.HOME, secret=False),
                *self._on(board.homes & ~at_start, Thing.HOME, self._secret),
                *self._on(board.pits, Thing.PIT, self._secret),
                *self._on(board.enemies & ~game.enemies, Thing.DEAD_ENEMY, self._secret),
                *self._on(game.enemies, Thing.ENEMY, self._secret),
                *self._on(game.items, Thing.ITEM, self._secret),
                *self._arrow(),
            )
        return self._props

    def graph(self) -> None:
        return None

    def _centre(self, row: int, column: int) -> tuple[float, float]:
        return (column + 0.5) * self._tile, (row + 0.5) * self._tile

    def _on(self, tiles: Bools, thing: Thing, secret: bool) -> list[Prop]:
        places = np.argwhere(tiles).tolist()
        return [Prop(thing, *self._centre(*place), self._tile, secret=secret) for place in places]

    def _arrow(self) -> list[Prop]:
        if not self._game.last_shot:
            return []
        row, column, heading, flown = self._game.last_shot
        length = max(flown, 0.5) * self._tile
        return [Prop(Thing.ARROW, *self._centre(row, column), length, angle=heading * math.pi / 2)]
