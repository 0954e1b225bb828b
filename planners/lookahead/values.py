"""The values of a graph's nodes, from the horizon back to the root.

Most beliefs lie one action short of the horizon. Valuing one of those costs less than finding its equal,
so they get no nodes: the graph ends two actions short.
"""

import math

from planners.lookahead.graph import Graph, expected_payoff
from planners.lookahead.table import Index, nearest_rule
from planners.lookahead.updates import Branches, Dynamics, branch, normalise, span
from world.arrays import Floats
from world.kernels import inlined, kernel

UNSTORED_DEPTH = 2


@kernel
def value_actions(
    dynamics: Dynamics,
    branches: Branches,
    index: Index,
    visible: int,
    belief: Floats,
    depth: int,
    out: Floats,
) -> float:
    """Put each legal action's value at a depth of 1 or 2 in `out`, and give the best."""
    best = -math.inf
    for place, action in enumerate(dynamics.legal_actions[span(dynamics.legal_starts, visible)]):
        future = 0.0
        if depth > 1:
            for seen in branches.visible[: branch(dynamics, branches, visible, belief, action)]:
                future += _last_value(
                    dynamics, index, seen, branches.weights[span(dynamics.slot_starts, seen)]
                )
        out[place] = expected_payoff(dynamics, visible, belief, action) + dynamics.discount * future
        best = max(best, out[place])
    return 0.0 if best == -math.inf else best


@inlined
def _last_value(dynamics: Dynamics, index: Index, visible: int, weights: Floats) -> float:
    """The value of a branch with one action left, times its probability."""
    scale = 1.0
    if index.rule_starts[visible] < index.rule_starts[visible + 1]:
        scale = normalise(weights)
        rule = nearest_rule(index, visible, weights)
        if rule >= 0:
            return scale * float(index.values[rule, 0])
    best = -math.inf
    for action in dynamics.legal_actions[span(dynamics.legal_starts, visible)]:
        best = max(best, expected_payoff(dynamics, visible, weights, action))
    return 0.0 if best == -math.inf else scale * best


@kernel
def value_fringe(
    graph: Graph,
    dynamics: Dynamics,
    branches: Branches,
    index: Index,
    first: int,
    values: Floats,
    out: Floats,
) -> None:
    """Fill `values` with those of the nodes from `first` on, at the unstored depth."""
    for place in range(len(values)):
        node = first + place
        if _is_tabled(graph, index, node, UNSTORED_DEPTH):
            values[place] = index.values[graph.rules[node], UNSTORED_DEPTH - 1]
        else:
            visible, belief = graph.visible[node], graph.beliefs[span(graph.belief_starts, node)]
            values[place] = value_actions(dynamics, branches, index, visible, belief, UNSTORED_DEPTH, out)


@kernel
def back_up(
    graph: Graph, discount: float, index: Index, values: Floats, deeper: Floats, by_depth: Floats, out: Floats
) -> None:
    """Deepen the fringe's values an action at a time, noting the root's in `by_depth`.

    The root comes last, so that its actions' values are left in `out`.
    """
    for depth in range(UNSTORED_DEPTH + 1, len(by_depth) + 1):
        for node in range(graph.level_ends[len(by_depth) - depth] - 1, -1, -1):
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
    return 0.0 if best == -math.inf else best
