"""A Space in which pymunk finds and solves contacts, for the bodies that are touching something just now.

Several runs share it without meeting, and each comes out as it would alone. For that, a body's contacts
must be solved in an order that does not depend on what else is in the Space. So walls are loaded a square
tile at a time, in sorted order; a body meets only the walls of the tile that it is in; and the index is a
spatial hash of a size that its terrain decides, which keeps that order where the default tree would not.
"""

from collections.abc import Container, Iterable

import numpy as np
import pymunk

from world.edges import walls_in_box
from world.physics.bodies import Bodies
from world.physics.space import ArraySpace
from world.physics.touches import note_touches

TILE_IN_MARGINS = 4
TERRAINS_A_SPACE = 31  # each takes one of pymunk's 32 filter categories, and company takes the last
Tile = tuple[int, int, int]
"""A terrain's number, a column and a row."""

_COMPANY = 1 << TERRAINS_A_SPACE
_LONERS = 1  # shapes of one filter group never meet
_WALLS_KEPT_PER_BODY, _MOST_WALLS_KEPT = 300, 60_000


def _bits(tile: Tile) -> tuple[int, int]:
    """One for its terrain, and one that differs between tiles that are near enough to be confused.

    Two shapes meet only if each one's category is in the other's mask, so each bit gets a direction.
    """
    terrain, column, row = tile
    return 1 << terrain % TERRAINS_A_SPACE, 1 << (row % 2 * 2 + column % 2)


class ContactSpace:
    """No body reaches more than `margin` out of its tile within a tick, which takes `steps` steps."""

    def __init__(self, bodies: Bodies, capacity: int, steps: int, margin: float, hash_cells: int) -> None:
        self._bodies, self._steps, self._margin = bodies, steps, margin
        self._array_space = ArraySpace(capacity)
        self._space = self._array_space.space
        self._space.use_spatial_hash(2 * margin, hash_cells)
        self._walls: dict[Tile, list[pymunk.Segment]] = {}
        self._wall_allowance = min(_WALLS_KEPT_PER_BODY * capacity, _MOST_WALLS_KEPT)
        self._tiles: dict[int, Tile] = {}
        self._rows_by_id: dict[int, int] = {}
        self._reordered = True

    def __len__(self) -> int:
        return len(self._tiles)

    def admit(self, row: int, body: pymunk.Body, shape: pymunk.Shape, tile: Tile) -> None:
        """Take a body in, or move it to another tile."""
        terrain, place = _bits(tile)
        group = 0 if self._bodies.accompanied[row] else _LONERS
        shape.filter = pymunk.ShapeFilter(group, categories=place | _COMPANY, mask=terrain | _COMPANY)
        if row not in self._tiles:
            self._space.add(body, shape)
            self._rows_by_id[body.id], self._reordered = row, True
        self._tiles[row] = tile
        if tile not in self._walls:
            self._load(tile)

    def release(self, row: int, body: pymunk.Body, shape: pymunk.Shape) -> None:
        self._space.remove(shape, body)
        del self._tiles[row], self._rows_by_id[body.id]
        self._reordered = True

    def forget(self, terrains: Container[int]) -> None:
        """Drop the walls of some terrains, in which no body is left."""
        self._unload([tile for tile in self._walls if tile[0] in terrains])

    def advance(self) -> None:
        """Move the bodies that are here one tick on from `before`."""
        bodies, space, count = self._bodies, self._array_space, len(self._tiles)
        if self._reordered:
            self._ids, self._reordered = space.body_ids(), False
            self._rows = np.array([self._rows_by_id[body] for body in self._ids.tolist()])
            space.state[count] = space.push[count] = 0
        rows = self._rows
        bodies.before.take(rows, axis=0, out=space.state[:count])
        bodies.push.take(rows, axis=0, out=space.push[:count])
        space.load()
        for _ in range(self._steps):
            space.step(self._steps)
            note_touches(
                *space.contacts(),
                self._ids,
                rows,
                bodies.facing,
                bodies.touches,
                bodies.collisions,
                bodies.bumped,
            )
        space.store()
        bodies.state[rows] = space.state[:count]

    def _unload(self, tiles: Iterable[Tile]) -> None:
        for tile in tiles:
            walls = self._walls.pop(tile)
            self._wall_allowance += len(walls) + 1
            self._space.remove(*walls)
            for wall in walls:
                wall.body = None  # or else the static body would keep it alive

    def _load(self, tile: Tile) -> None:
        if self._wall_allowance < 0:
            self._unload(self._walls.keys() - self._tiles.values())
        left, bottom = ((index * TILE_IN_MARGINS - 1) * self._margin for index in tile[1:])
        side = (TILE_IN_MARGINS + 2) * self._margin
        pieces = walls_in_box(self._bodies.edges, tile[0], left, bottom, left + side, bottom + side)
        walls = [
            pymunk.Segment(self._array_space.static_body, p[:2], p[2:], 0.0) for p in sorted(set(pieces))
        ]
        terrain, place = _bits(tile)
        only_bodies_here = pymunk.ShapeFilter(categories=terrain, mask=place)
        for wall in walls:
            wall.filter = only_bodies_here
        self._space.add(*walls)
        self._walls[tile] = walls
        self._wall_allowance -= len(walls) + 1
