"""Which safe tile to enter next: a near one, above all a nook, or one on the way to the gold."""

from planners.explorer.coordinates import STEPS, Tile
from planners.explorer.search import ActionCosts, Route, UniformCostSearch
from planners.wumpus.notebook import Notebook
from planners.wumpus.sheet import Sheet, Tiles

_OPEN_SIDE = 0.6
"""In moves. A tile with few unvisited neighbours would need a trip of its own later."""
_TILE_FROM_THE_GOLD = 2
"""In moves, where a glimmer can tell where the gold is."""


def next_safe_route(book: Notebook, prices: ActionCosts) -> tuple[Route, Tile] | None:
    """A route into a proven-safe tile that is new or worth smelling again, and that tile."""
    known, sheet = book.known, book.belief.logic.sheet
    safe = book.belief.logic.frontier(known) & known.safe
    stale = {tile for tile in book.stale if sheet.beside(sheet.spot(tile)) & known.maybe_enemy}
    if not (safe or stale):
        return None
    unvisited, left = known.floor & ~known.visited, safe.bit_count() + len(stale)
    search, priced = UniformCostSearch(book.pose, book.sensed, prices), dict[Tile, tuple[float, Tile, int]]()
    least = float("inf")
    for price, tile, heading in search:
        if price >= least or len(priced) == left:
            break
        ahead = tile + STEPS[heading]
        if ahead in priced or ahead in book.walls or (ahead in book.sensed and ahead not in stale):
            continue
        if (spot := sheet.spot(ahead)) & safe or ahead in stale:
            moves = _OPEN_SIDE * (sheet.beside(spot) & unvisited).bit_count()
            if book.rules.glimmer:
                moves += _TILE_FROM_THE_GOLD * _distance(sheet, spot, known.gold.maybe)
            priced[ahead] = price + moves * prices.move, tile, heading
            least = min(least, priced[ahead][0])
    target = min(priced, key=lambda tile: priced[tile][0])
    return search.route_into(*priced[target][1:]), target


def _distance(sheet: Sheet, tiles: Tiles, goal: Tiles) -> int:
    """In moves, if nothing were in the way."""
    distance = 0
    while goal and not tiles & goal:
        tiles, distance = tiles | sheet.beside(tiles), distance + 1
    return distance
