"""A notebook as an overlay, in tiles, with the centre of the start at (0, 0)."""

from collections.abc import Iterable
from functools import lru_cache
from itertools import accumulate

import numpy as np

from planners.explorer.lattice import Pose, Tile, row_and_column
from planners.wumpus.belief import Belief
from planners.wumpus.knowledge import Knowledge
from planners.wumpus.notebook import Notebook
from planners.wumpus.sheet import spots
from world.overlays import Mark, Overlay, Prop, Thing
from world.tiles.moves import Action


def draw(book: Notebook, route: Iterable[Action], odds: tuple[Prop, ...] | None = None) -> Overlay:
    """The `odds` are the exact chances unless others are given."""
    sheet, known = book.belief.logic.sheet, book.known
    rows, columns = row_and_column(np.fromiter(book.sensed or [0], np.int64))
    if book.rules.room and len(book.belief.logic.at_first.floors) == 1:
        shown, safe = sheet.all, known.safe
        bottom, left, top, right = 0, 0, sheet.rows[-1], sheet.columns[-1]
    else:
        shown = book.belief.logic.frontier(known)
        safe = known.safe & shown
        bottom, left, top, right = rows.min() - 1, columns.min() - 1, rows.max() + 1, columns.max() + 1

    marks = np.full((top - bottom + 1, right - left + 1), Mark.UNKNOWN, np.uint8)
    safe_rows, safe_columns = np.nonzero(sheet.to_array(safe))
    marks[safe_rows + sheet.rows.start - bottom, safe_columns + sheet.columns.start - left] = Mark.SAFE
    marks[rows - bottom, columns - left] = Mark.FREE
    wall_rows, wall_columns = row_and_column(np.fromiter(book.walls, np.int64))
    marks[wall_rows - bottom, wall_columns - left] = Mark.WALL

    signals = [
        Prop(thing, *_place(tile))
        for tile, percept in book.sensed.items()
        for thing, sensed in (
            (Thing.BREEZE, percept.breeze),
            (Thing.STENCH, percept.stench),
            (Thing.GLIMMER, percept.glimmer),
        )
        if sensed
    ]
    under_way = [] if book.last_action is None else [book.last_action]
    tiles = dict.fromkeys(
        pose.tile for pose in accumulate([*under_way, *route], Pose.after, initial=book.pose)
    )
    return Overlay(
        marks,
        origin=(float(left) - 0.5, float(bottom) - 0.5),
        route=np.array(list(map(_place, tiles)), np.float64),
        props=(*(_odds(book.belief, known, shown) if odds is None else odds), *signals),
    )


@lru_cache(maxsize=2)
def _odds(belief: Belief, known: Knowledge, shown: int) -> tuple[Prop, ...]:
    """Kept, since a viewer asks many times between two percepts."""
    if not belief.is_possible(known):
        return ()
    rules, sheet = belief.logic.rules, belief.logic.sheet
    odds = {thing: belief.chances(known, thing, shown) for thing in (Thing.PIT, Thing.ENEMY, Thing.ITEM)}
    if not rules.quest:
        odds[Thing.ITEM] = dict.fromkeys(spots(shown), rules.items.chance)
    return tuple(
        Prop(thing, *_place(sheet.tile(spot)), chance=chance)
        for thing, chances in odds.items()
        for spot, chance in chances.items()
        if chance
    )


def _place(tile: Tile) -> tuple[int, int]:
    row, column = row_and_column(tile)
    return column, row
