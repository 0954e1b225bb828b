"""The choices of `explorer`: a little out of its way for tiles that would be costly to come back to.

It takes the unknown tile with the lowest sum of the route's cost and the terms below, which are in actions.
Their weights were fitted by an evolution strategy on the default world, with seeds from 1000 up.
"""

import math
from collections.abc import Iterator
from functools import cache

from planners.explorer.areas import Area
from planners.explorer.chart import Chart
from planners.explorer.lattice import STEPS, Pose, Tile, row_and_column
from planners.explorer.search import Prices, Search
from planners.explorer.strategy import Plan
from planners.explorer.survey import CENTRE, REACH, Survey, Window, bits_at, spread
from world.tiles.moves import OFFSETS, Action

_LONGEST_DETOUR = 6
_NEAR = 4

# Times the logarithm of a count of unknown tiles. Where much is left to do, it will pass by again anyway.
_UNKNOWN_NEAR = 1.4
_UNKNOWN_IN_REACH = 2.3
_UNKNOWN_JOINED = -1.0  # but those that the tile itself leads to can be explored in the same visit

_A_TILE_FROM_THE_START = -0.24  # outskirts first: later trips cross the middle
_NO_TURN = -1.4
_LEAVING = 1.9

# For each such tile at (ahead, to the left) of the target. Hugging walls leaves no slivers to come back for.
_AHEAD, _BESIDE, _FAR_CORNERS = ((1, 0),), ((0, 1), (0, -1)), ((1, 1), (1, -1))
_AT_ITS_BACK = ((-2, 0),)  # behind the explorer as it faces the target
_WALLS = {_AHEAD: -0.9, _BESIDE: -1.3, _FAR_CORNERS: -0.5}
_UNKNOWNS = {_BESIDE: 0.4, _AT_ITS_BACK: 1.1}


class Sweeper:
    """The terms only order the frontier. No tile is skipped, however wrong they are about a world."""

    def __init__(self, prices: Prices) -> None:
        self._prices = prices
        self._action_price = (prices.move + prices.turn) / 2
        self._survey = Survey()

    def learn(self, tile: Tile, clear: bool) -> None:
        self._survey.learn(tile, clear)

    def plan(self, chart: Chart, pose: Pose) -> Plan:
        search = Search(pose, chart.passable, self._prices)
        options = list(self._options(chart, search))
        windows = {target: self._survey.window(target) for target in {stand.ahead for _, stand in options}}
        can_wait = {target: _can_wait(target, window) for target, window in windows.items()}

        def total(option: tuple[float, Pose]) -> float:
            actions, stand = option
            setting_out = _NO_TURN if stand == pose else 0 if stand.tile == pose.tile else _LEAVING
            target = stand.ahead
            return actions + setting_out + can_wait[target] + _raggedness(windows[target], stand.heading)

        actions, stand = min(options, key=total)
        is_nearest = actions == options[0][0]
        reason = "to the nearest unknown tile" if is_nearest else "to a tile that would cost more later"
        return Plan(search.route_into(*stand), reason)

    def detour(self, chart: Chart, pose: Pose, last_motion: Action) -> None:
        return None

    def rank(self, area: Area) -> float:
        return area.size

    def _options(self, chart: Chart, search: Search) -> Iterator[tuple[float, Pose]]:
        """The poses that face an unknown tile and cost little more than the first, with their costs."""
        limit = math.inf
        for price, tile, heading in search:
            if price > limit:
                return
            if tile + STEPS[heading] not in chart.known:
                limit = min(limit, price + _LONGEST_DETOUR * self._action_price)
                yield price / self._action_price, Pose(tile, heading)


def _can_wait(target: Tile, window: Window) -> float:
    """High for a tile that it is likely to pass again. Distances are walked, not taken through walls."""
    unknown, not_walls = window.unknown, ~window.walls
    near = spread(CENTRE, not_walls, _NEAR)
    in_reach = spread(near, not_walls, REACH - _NEAR)
    return (
        _UNKNOWN_NEAR * math.log((near & unknown).bit_count())
        + _UNKNOWN_IN_REACH * math.log((in_reach & unknown).bit_count())
        + _UNKNOWN_JOINED * math.log(spread(CENTRE, unknown, _NEAR).bit_count())
        + _A_TILE_FROM_THE_START * math.hypot(*row_and_column(target))
    )


def _raggedness(window: Window, heading: int) -> float:
    """High for a move that cuts into the unknown, low for one that runs along a wall or into a corner."""
    total = 0.0
    for tiles, weights in ((window.walls, _WALLS), (window.unknown, _UNKNOWNS)):
        for places, weight in weights.items():
            total += weight * (tiles & _facing(heading, places)).bit_count()
    return total


@cache
def _facing(heading: int, places: tuple[tuple[int, int], ...]) -> int:
    up, across = OFFSETS[heading]
    return bits_at((ahead * up + left * across, ahead * across - left * up) for ahead, left in places)
