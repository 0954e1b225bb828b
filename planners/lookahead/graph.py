"""The tree of actions and observations, folded into a graph in which each belief occurs once."""

from typing import NamedTuple

import numpy as np

from planners.lookahead.table import Index, nearest_rule
from planners.lookahead.updates import Branches, Dynamics, branch, is_ending, normalise, span
from world.arrays import Floats, Ints
from world.kernels import inlined, kernel

_NUMBERS_A_NODE = 20
_LINKS_A_NODE = 6
_GRAIN = 2.0**44
"""Beliefs are equal if their probabilities round to the same multiples of one over this."""


class Graph(NamedTuple):
    """Nodes are beliefs, in breadth-first order. A choice is a node's action, and links lead on from it.

    An ending is worth nothing, and gets no node.
    """

    level_ends: Ints
    """For each number of actions, the nodes that so many can reach."""
    buckets: Ints
    """A hash table of node numbers plus one."""
    visible: Ints
    rules: Ints
    """The table's rule for the node, or -1."""
    belief_starts: Ints
    beliefs: Floats
    choice_starts: Ints
    link_starts: Ints
    payoffs: Floats
    targets: Ints
    chances: Floats

    @classmethod
    def empty(cls, nodes: int, levels: int) -> "Graph":
        """With room for `nodes`, which is a power of two."""
        links = nodes * _LINKS_A_NODE
        return cls(
            level_ends=np.zeros(levels + 1, np.int64),
            buckets=np.zeros(2 * nodes, np.int64),
            visible=np.empty(nodes, np.int64),
            rules=np.empty(nodes, np.int64),
            belief_starts=np.empty(nodes + 1, np.int64),
            beliefs=np.empty(nodes * _NUMBERS_A_NODE),
            choice_starts=np.empty(nodes + 1, np.int64),
            link_starts=np.empty(links + 1, np.int64),
            payoffs=np.empty(links),
            targets=np.empty(links, np.int64),
            chances=np.empty(links),
        )


@inlined
def expected_payoff(dynamics: Dynamics, visible: int, belief: Floats, action: int) -> float:
    payoffs, total = dynamics.payoffs[action, dynamics.slot_starts[visible] :], 0.0
    for hidden in range(len(belief)):
        total += belief[hidden] * payoffs[hidden]
    return total


@kernel
def grow(
    graph: Graph,
    dynamics: Dynamics,
    branches: Branches,
    index: Index,
    visible: int,
    belief: Floats,
    depth: int,
) -> bool:
    """Fill the graph's levels, starting from a belief. False if it runs out of room.

    A node gets no choices if the table has its value for all of the `depth` that is left there.
    """
    graph.belief_starts[0] = graph.choice_starts[0] = graph.link_starts[0] = 0
    if _find_or_add(graph, 0, visible, belief) < 0:
        return False
    graph.rules[0] = -1
    graph.level_ends[0] = nodes = 1
    node = choices = links = 0
    for level in range(len(graph.level_ends) - 1):
        while node < graph.level_ends[level]:
            visible, belief = graph.visible[node], graph.beliefs[span(graph.belief_starts, node)]
            settled = graph.rules[node] >= 0 and depth - level <= index.values.shape[1]
            for action in dynamics.legal_actions[span(dynamics.legal_starts, visible)]:
                if settled:
                    break
                count = branch(dynamics, branches, visible, belief, action)
                if max(links + count, choices + 1) > len(graph.targets):
                    return False
                for seen in branches.visible[:count]:
                    if is_ending(dynamics, seen):
                        continue
                    after = branches.weights[span(dynamics.slot_starts, seen)]
                    graph.chances[links] = normalise(after)
                    graph.targets[links] = target = _find_or_add(graph, nodes, seen, after)
                    links += 1
                    if target < 0:
                        return False
                    if target == nodes:
                        graph.rules[target] = nearest_rule(index, seen, after)
                        nodes += 1
                graph.payoffs[choices] = expected_payoff(dynamics, visible, belief, action)
                choices += 1
                graph.link_starts[choices] = links
            node += 1
            graph.choice_starts[node] = choices
        graph.level_ends[level + 1] = nodes
    return True


@kernel
def _find_or_add(graph: Graph, nodes: int, visible: int, belief: Floats) -> int:
    """The belief's node, which is `nodes` if it is new, or -1 if there is no room."""
    bucket = _hash(visible, belief) % len(graph.buckets)
    while graph.buckets[bucket]:
        node = int(graph.buckets[bucket]) - 1
        if graph.visible[node] == visible and _equal(graph.beliefs[span(graph.belief_starts, node)], belief):
            return node
        bucket = (bucket + 1) % len(graph.buckets)
    start = graph.belief_starts[nodes]
    if nodes == len(graph.visible) or start + len(belief) > len(graph.beliefs):
        return -1
    graph.buckets[bucket] = nodes + 1
    graph.visible[nodes] = visible
    graph.belief_starts[nodes + 1] = start + len(belief)
    for hidden, chance in enumerate(belief):
        graph.beliefs[start + hidden] = chance
    return nodes


@inlined
def _rounded(chance: float) -> int:
    return int(chance * _GRAIN + 0.5)


@inlined
def _equal(one: Floats, other: Floats) -> bool:
    hidden = 0
    while hidden < len(one) and _rounded(one[hidden]) == _rounded(other[hidden]):
        hidden += 1
    return hidden == len(one)


@inlined
def _hash(visible: int, belief: Floats) -> int:
    bits = np.uint64(visible)
    for chance in belief:
        bits = (bits + np.uint64(_rounded(chance))) * np.uint64(0x9E3779B97F4A7C15)
        bits ^= bits >> np.uint64(32)
    return int(np.int64(bits >> np.uint64(1)))
