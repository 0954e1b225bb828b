"""A player that enters the tiles that are proven safe."""

from collections.abc import Callable

import numpy as np

from planners.explorer.lattice import START, STEPS, Pose, row_and_column
from planners.explorer.search import Prices, Route, Search
from world.overlays import Mark, Overlay
from world.tiles.moves import Action, TilePercept
from world.tiles.rules import TileRules


class Reasoner:
    def __init__(self, rules: TileRules, max_risk: float) -> None:
        self.reason = ""
        self._rules, self._prices = rules, Prices.of(rules.costs)
        self._pose = self._before = Pose(START, rules.heading)
        self._marks = {START: Mark.FREE}
        self._route, self._done = Route(), False

    def decide(self, percept: TilePercept) -> Action:
        marks = self._marks
        if percept.bump:
            marks[self._pose.tile], self._pose = Mark.WALL, self._before
        marks[self._pose.tile] = Mark.FREE
        if not (percept.breeze or percept.stench):
            for step in STEPS:
                marks.setdefault(self._pose.tile + step, Mark.SAFE)
        if percept.item:
            self._done = self._rules.quest
            return Action.GRAB
        if not self._route:
            search = Search(self._pose, {tile for tile in marks if marks[tile] is Mark.FREE}, self._prices)
            for _, tile, heading in search:
                if not self._done and marks.get(tile + STEPS[heading]) is Mark.SAFE:
                    self._route, self.reason = search.route_into(tile, heading), "to a safe tile"
                    break
                if tile == START and not self._route:
                    self._route, self.reason = search.route_to(tile, heading) + Route([Action.STOP]), "home"
        action = self._route.popleft()
        self._before, self._pose = self._pose, self._pose.after(action)
        return action

    def idle(self, interrupted: Callable[[], bool]) -> None:
        pass

    def overlay(self) -> Overlay:
        rows, columns = row_and_column(np.array(list(self._marks)))
        marks = np.zeros((np.ptp(rows) + 1, np.ptp(columns) + 1), np.uint8)
        marks[rows - rows.min(), columns - columns.min()] = list(self._marks.values())
        return Overlay(marks, 1.0, (columns.min() - 0.5, rows.min() - 0.5))
