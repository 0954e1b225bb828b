"""The values of a graph's nodes, from the horizon back to the root."""

import math

from planners.lookahead.closings import Closings, closing_value
from planners.lookahead.graph import Graph, expected_payoff
from planners.lookahead.table import Index
from planners.lookahead.updates import Dynamics, span
from world.arrays import Floats
from world.kernels import inlined, kernel


@kernel
def value_directly(
    graph: Graph, dynamics: Dynamics, closings: Closings, index: Index, depth: int, first: int, values: Floats
) -> None:
    """Fill `values` with those of the nodes from `first` on, at a depth of 1 or 2."""
    for place in range(len(values)):
        node = first + place
        visible, belief = graph.visible[node], graph.beliefs[span(graph.belief_starts, node)]
        if _is_tabled(graph, index, node, depth):
            values[place] = index.values[graph.rules[node], depth - 1]
        elif depth == 2:
            values[place] = closing_value(closings, dynamics, visible, belief)
        else:
            values[place] = -math.inf
            for action in dynamics.legal_actions[span(dynamics.legal_starts, visible)]:
                values[place] = max(values[place], expected_payoff(dynamics, visible, belief, action))


@kernel
def back_up(
    graph: Graph, discount: float, index: Index, values: Floats, deeper: Floats, by_depth: Floats, out: Floats
) -> None:
    """Deepen the nodes' values by one action for each level, noting the root's in `by_depth`.

    The root comes last, so that its actions' values are left in `out`.
    """
    for level in range(len(graph.level_ends) - 2, -1, -1):
        depth = len(by_depth) - level
        for node in range(graph.level_ends[level] - 1, -1, -1):
            if _is_tabled(graph, index, node, depth):
                deeper[node] = index.values[graph.rules[node], depth - 1]
            else:
                deeper[node] = _value_choices(graph, discount, node, values, out)
        by_depth[depth - 1] = deeper[0]
        values, deeper = deeper, values


@inlined
def _is_tabled(graph: Graph, index: Index, node: int, depth: int) -> bool:
    return bool(graph.rules[node] >= 0 and depth <= index.values.shape[1])


@inlined
def _value_choices(graph: Graph, discount: float, node: int, values: Floats, out: Floats) -> float:
    best = -math.inf
    for place, choice in enumerate(range(graph.choice_starts[node], graph.choice_starts[node + 1])):
        future = 0.0
        for link in range(graph.link_starts[choice], graph.link_starts[choice + 1]):
            future += graph.chances[link] * values[graph.targets[link]]
        out[place] = graph.payoffs[choice] + discount * future
        best = max(best, out[place])
    return best
