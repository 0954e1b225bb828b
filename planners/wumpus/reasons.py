"""One line on why the reasoner does what it does. These are put into words only when someone asks."""

from functools import lru_cache

from planners.explorer.coordinates import STEPS, Tile
from planners.wumpus.belief import Belief
from planners.wumpus.knowledge import Knowledge
from planners.wumpus.lookahead import Venture
from planners.wumpus.notebook import Notebook, name_of
from planners.wumpus.sheet import spots
from world.overlays import Thing


def grabbing(book: Notebook) -> str:
    return f"{'the gold glitters' if book.rules.quest else 'an item lies'} at {name_of(book.pose.tile)}"


def sniffing(book: Notebook, tile: Tile) -> str:
    return f"back to {name_of(tile)}: its stench may have gone with the kill"


def safe(book: Notebook, tile: Tile) -> str:
    """It names the tiles beside this one that prove it."""
    beside = [tile + step for step in STEPS if tile + step in book.sensed]
    calm = [other for other in beside if not book.sensed[other].breeze]
    fresh = [other for other in beside if not book.sensed[other].stench]
    logic = book.belief.logic
    if both := [other for other in calm if other in fresh]:
        why = f"no breeze or stench at {name_of(both[0])}"
    elif not logic.sheet.spot(tile) & logic.pits.allowed:
        why = "the rules say so"
    elif book.rules.solvable and logic.sheet.spot(tile) == book.known.gold.maybe:
        why = "the gold is there, and can be reached"
    else:
        no_pit = f"no breeze at {name_of(calm[0])}" if calm else "the signals leave no pit for it"
        why = f"{no_pit}, and {f'no stench at {name_of(fresh[0])}' if fresh else _no_enemy(book, tile)}"
    return f"{name_of(tile)} is safe: {why}"


def venturing(book: Notebook, venture: Venture, gain: float) -> str:
    target = name_of(book.belief.logic.sheet.tile(venture.target))
    if venture.heading is None:
        line = f"risking {target}: {_percent(venture.danger)} fatal"
    else:
        chance = book.belief.chances(book.known, Thing.ENEMY, venture.target)[venture.target]
        line = f"shooting at {target}: {_percent(chance)} that {_enemy(book)} is there"
    return f"{line}, worth {gain:+.0f}{_caveat(book.belief, book.known)}"


def leaving(book: Notebook, max_risk: float) -> str:
    belief, known = book.belief, book.known
    doing = "going home"
    if book.pose.tile in book.homes:
        doing = "climbing out" if book.rules.quest else "stopping at home"
    if known.gold.taken:
        return f"{doing} with the gold"
    return f"{doing}: {_why_no_further(belief, known, max_risk)}"


@lru_cache(maxsize=2)
def _why_no_further(belief: Belief, known: Knowledge, max_risk: float) -> str:
    """Kept, since a viewer asks all the way home."""
    if not belief.is_possible(known):
        return "the signals contradict the rules"
    frontier = spots(belief.logic.frontier(known))
    dangers = {spot: belief.danger(belief.near(known, spot)[0], spot) for spot in frontier}
    if not dangers:
        return "all is explored"
    least = min(dangers, key=lambda spot: round(dangers[spot], 9))
    tile, danger = name_of(belief.logic.sheet.tile(least)), dangers[least]
    verdict = "above risk.max" if danger > max_risk else "and does not pay"
    return f"the least risk, {tile}, is {_percent(danger)} fatal, {verdict}{_caveat(belief, known)}"


def _no_enemy(book: Notebook, tile: Tile) -> str:
    if book.rules.enemies.count and all(case.taken and not case.maybe for case in book.known.enemies):
        return "the wumpus is dead" if book.rules.enemies.count == 1 else "every wumpus is dead"
    if any(tile in book.line_of_fire(shot) for shot in book.shots):
        return "the arrow has cleared it"
    return "the signals leave no enemy for it"


def _enemy(book: Notebook) -> str:
    return "the wumpus" if book.rules.enemies.count == 1 else "an enemy"


@lru_cache(maxsize=2)
def _caveat(belief: Belief, known: Knowledge) -> str:
    if not all(belief.near(known, spot)[1] for spot in spots(belief.logic.frontier(known))):
        return " (a part is too large for exact inference)"
    return "" if belief.uses_every_promise else " (too large to infer from the gold being reachable)"


def _percent(chance: float) -> str:
    return "under 1%" if 0 < chance < 0.005 else f"{chance:.0%}"
