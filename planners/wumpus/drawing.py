"""A notebook as an overlay, in tiles, with the centre of the start at (0, 0)."""

from collections.abc import Iterable, Iterator
from itertools import accumulate

import numpy as np

from planners.explorer.coordinates import START, Tile, TilePose, row_and_column
from planners.wumpus.notebook import Notebook
from planners.wumpus.sheet import Tiles
from world.overlays import Mark, Overlay, Prop, Thing
from world.tiles.moves import Action

Odds = dict[Thing, dict[Tiles, float]]
"""For each kind of thing, its chance on each tile."""


def tiles_shown(book: Notebook) -> Tiles:
    """All of a room whose size was told, and otherwise the frontier."""
    logic = book.belief.logic
    return logic.sheet.all if book.rules.size_is_known else logic.frontier(book.known)


def draw(book: Notebook, route: Iterable[Action], odds: Odds) -> Overlay:
    sheet = book.belief.logic.sheet
    rows, columns = row_and_column(np.fromiter(book.sensed or [START], np.int64))
    bottom, left, top, right = rows.min() - 1, columns.min() - 1, rows.max() + 1, columns.max() + 1
    if book.rules.size_is_known:
        bottom, left, top, right = 0, 0, sheet.rows[-1], sheet.columns[-1]

    marks = np.full((top - bottom + 1, right - left + 1), Mark.UNKNOWN, np.uint8)
    safe_rows, safe_columns = np.nonzero(sheet.to_array(book.known.safe & tiles_shown(book)))
    marks[safe_rows + sheet.rows.start - bottom, safe_columns + sheet.columns.start - left] = Mark.SAFE
    marks[rows - bottom, columns - left] = Mark.FREE
    wall_rows, wall_columns = row_and_column(np.fromiter(book.walls, np.int64))
    marks[wall_rows - bottom, wall_columns - left] = Mark.WALL

    believed = [
        Prop(thing, *_place(sheet.tile(spot)), chance=chance)
        for thing, chances in odds.items()
        for spot, chance in chances.items()
        if chance
    ]
    actions = [] if book.last_action is None else [book.last_action, *route]
    tiles = dict.fromkeys(pose.tile for pose in accumulate(actions, TilePose.after, initial=book.pose))
    return Overlay(
        marks,
        origin=(float(left) - 0.5, float(bottom) - 0.5),
        route=np.array([_place(tile) for tile in tiles], np.float64),
        props=(*believed, *_signals(book)),
    )


def _signals(book: Notebook) -> Iterator[Prop]:
    for tile, percept in book.sensed.items():
        if percept.breeze:
            yield Prop(Thing.BREEZE, *_place(tile))
        if percept.stench:
            yield Prop(Thing.STENCH, *_place(tile))
        if percept.glimmer:
            yield Prop(Thing.GLIMMER, *_place(tile))


def _place(tile: Tile) -> tuple[int, int]:
    row, column = row_and_column(tile)
    return column, row
