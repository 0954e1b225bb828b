"""Deciding what to do at a belief, by exact search or from a table."""

from typing import Literal, NamedTuple

import numpy as np

from planners.lookahead.graph import Graph, grow
from planners.lookahead.kinds import MAX_DEPTH
from planners.lookahead.table import Index, Table, nearest_rule
from planners.lookahead.updates import Branches, check_belief, dynamics_of
from planners.lookahead.values import UNSTORED_DEPTH, back_up, value_actions, value_fringe
from world.arrays import Floats
from world.beliefs.model import Model
from world.errors import UserError

_GRAPH_SIZES = (2**10, 2**13, 2**16, 2**19, 2**21)
"""The nodes that a search makes room for, in turn. The last takes up to 850 MB."""
_MOST_LINKS_FOLLOWED = 5e9
_NODES_BETWEEN_INTERRUPTS = 4096
_TIE = 1e-11


class Decision(NamedTuple):
    action: int
    value: float
    legal: tuple[str, ...]
    action_values: Floats
    """For each of `legal`."""
    by_depth: Floats
    """The belief's value at each depth from 1 up."""
    source: Literal["table", "search"]
    beliefs: int = 0
    """How many distinct ones the search stored."""

    @property
    def depth(self) -> int:
        return len(self.by_depth)

    @property
    def values(self) -> dict[str, float]:
        return dict(zip(self.legal, self.action_values.tolist(), strict=True))


class Lookahead:
    def __init__(self, model: Model, table: Table | None = None) -> None:
        if table:
            table.check_made_for(model)
        self._model = model
        self._table = table
        self._index = table.index if table else Index.empty(model)
        self._dynamics = dynamics_of(model)
        self._branches = Branches.of(model)
        self._legal = [tuple(model.actions[action] for action in actions) for actions in model.legal]

    def decide(self, visible: int, belief: Floats, depth: int) -> Decision:
        """The table's nearest rule if it has one, or else the result of a search."""
        self._check(visible, belief)
        if not self._table or not depth or (number := nearest_rule(self._index, visible, belief)) < 0:
            return self.search(visible, belief, depth)
        rules, rule = self._table.rules[visible], number - self._index.rule_starts.item(visible)
        action, value = rules.actions.item(rule), rules.values.item(rule, -1)
        return Decision(
            action, value, self._legal[visible], rules.action_values[rule], rules.values[rule], "table"
        )

    def search(self, visible: int, belief: Floats, depth: int) -> Decision:
        """Exact, but for future beliefs at which the table has a rule that is deep enough."""
        self._check(visible, belief)
        if not 0 <= depth <= MAX_DEPTH:
            raise UserError(f"the depth should be from 0 to {MAX_DEPTH}, not {depth}")
        known = self._dynamics, self._branches, self._index
        legal, by_depth, values = self._legal[visible], np.empty(depth), np.zeros(len(self._model.actions))
        for shallow in range(1, min(depth, UNSTORED_DEPTH) + 1):
            by_depth[shallow - 1] = value_actions(*known, visible, belief, shallow, values)
        nodes = 1
        if depth > UNSTORED_DEPTH:
            graph = self._graph(visible, belief, depth)
            nodes = int(graph.level_ends[-1])
            fringe = np.empty(nodes)
            for first in range(0, nodes, _NODES_BETWEEN_INTERRUPTS):
                value_fringe(graph, *known, first, fringe[first : first + _NODES_BETWEEN_INTERRUPTS], values)
            back_up(graph, self._model.discount, self._index, fringe, np.empty(nodes), by_depth, values)
        values = values[: len(legal)]
        best = float(values.max())
        action = self._model.legal[visible][np.argmax(values >= best - self.tolerance(best))]
        return Decision(action, best, legal, values, by_depth, "search", nodes)

    def tolerance(self, value: float) -> float:
        """How far below `value` rounding alone can put an equal one."""
        return _TIE * max(abs(value), self._model.typical_payoff)

    def _check(self, visible: int, belief: Floats) -> None:
        check_belief(self._model, visible, belief)
        if not self._legal[visible]:
            raise UserError(
                f"there is nothing to decide: the game is over at '{self._model.visible[visible]}'"
            )

    def _graph(self, visible: int, belief: Floats, depth: int) -> Graph:
        for size in _GRAPH_SIZES:
            graph = Graph.empty(size, depth - UNSTORED_DEPTH)
            complete = grow(graph, self._dynamics, self._branches, self._index, visible, belief, depth)
            # Each further action of depth follows the links of one more level.
            expanded = graph.level_ends[: np.count_nonzero(graph.level_ends)][:-1]
            followed = graph.link_starts[graph.choice_starts[expanded]].cumsum()
            if complete and followed[-1] <= _MOST_LINKS_FOLLOWED:
                return graph
            if complete:
                break
        deepest = UNSTORED_DEPTH + np.count_nonzero(followed <= _MOST_LINKS_FOLLOWED)
        raise UserError(
            f"a search to depth {depth} at '{self._model.visible[visible]}' is too large; "
            f"the deepest that fits there is {deepest}"
        )
