"""Cheapest routes over position and heading."""

from collections import deque
from collections.abc import Container, Iterator
from heapq import heappop, heappush
from typing import NamedTuple

from planners.explorer.lattice import STEPS, Pose, Tile
from world.tiles.moves import LEFT_OF, RIGHT_OF, Action, Costs

Route = deque[Action]

_PARTS_OF_A_POINT = 1_000_000


class Prices(NamedTuple):
    """Costs as positive whole numbers: equal routes tie exactly, and a detour is never free."""

    move: int
    turn: int

    @classmethod
    def of(cls, costs: Costs) -> "Prices":
        return cls(*(max(1, round(cost * _PARTS_OF_A_POINT)) for cost in (costs.move, costs.turn)))

    @staticmethod
    def points(price: int) -> float:
        return price / _PARTS_OF_A_POINT


class Search:
    """Every pose that can be reached over `passable` tiles, cheapest first, as price, tile and heading.

    This is Dijkstra's algorithm. Equal prices come in the order they were found, trying a move, then right,
    then left, so at equal costs it is breadth-first search. Leaving out tiles that no cheapest route uses
    keeps the order of the rest, which is why pruning changes no action.
    """

    def __init__(self, start: Pose, passable: Container[Tile], prices: Prices) -> None:
        self._start = start
        self._passable = passable
        self._prices = prices
        self._arrivals: dict[int, int] = {}
        """For each pose reached, the one before it. A pose is packed as 4 × tile + heading."""

    def __iter__(self) -> Iterator[tuple[int, Tile, int]]:
        passable, arrivals, (move, turn) = self._passable, self._arrivals, self._prices
        start = 4 * self._start.tile + self._start.heading
        queue, found = [(0, 0, start, start)], 0
        while queue:
            price, _, pose, before = heappop(queue)
            if pose in arrivals:
                continue
            arrivals[pose] = before
            tile, heading = pose >> 2, pose & 3
            yield price, tile, heading
            found += 3
            ahead = pose + 4 * STEPS[heading]
            if ahead >> 2 in passable and ahead not in arrivals:
                heappush(queue, (price + move, found, ahead, pose))
            if (right := pose - heading + RIGHT_OF[heading]) not in arrivals:
                heappush(queue, (price + turn, found + 1, right, pose))
            if (left := pose - heading + LEFT_OF[heading]) not in arrivals:
                heappush(queue, (price + turn, found + 2, left, pose))

    def route_to(self, tile: Tile, heading: int) -> Route:
        """The actions that lead to a pose that has come up."""
        route = Route()
        pose = 4 * tile + heading
        while (before := self._arrivals[pose]) != pose:
            if before & 3 == pose & 3:
                route.appendleft(Action.MOVE)
            else:
                route.appendleft(Action.LEFT if LEFT_OF[before & 3] == pose & 3 else Action.RIGHT)
            pose = before
        return route

    def route_into(self, tile: Tile, heading: int) -> Route:
        """The same, and then a move into the tile ahead."""
        route = self.route_to(tile, heading)
        route.append(Action.MOVE)
        return route
