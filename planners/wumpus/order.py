"""Which safe tile to enter next."""

from planners.explorer.lattice import STEPS, Tile
from planners.explorer.search import Prices, Route, Search
from planners.wumpus.notebook import Notebook


def next_safe_route(book: Notebook, prices: Prices) -> tuple[Route, Tile] | None:
    sheet = book.belief.logic.sheet
    safe = book.belief.logic.frontier(book.known) & book.known.safe
    if not (safe or book.stale):
        return None
    search = Search(book.pose, book.sensed, prices)
    for _, tile, heading in search:
        ahead = tile + STEPS[heading]
        if ahead in book.stale or (ahead not in book.sensed and sheet.spot(ahead) & safe):
            return search.route_into(tile, heading), ahead
    return None
