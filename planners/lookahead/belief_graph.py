"""The search's AND-OR graph of beliefs: building it, evaluating its leaves, and the Bellman backup."""

import math
from typing import NamedTuple

import numpy as np

from planners.lookahead.belief_update import ModelArrays, Successors, expand, is_terminal, normalise, span
from planners.lookahead.leaf_values import LeafValues, leaf_value
from planners.lookahead.table import TableIndex, nearest_rule
from world.core.arrays import Floats, Ints
from world.core.kernels import inlined, kernel

_NUMBERS_PER_NODE = 20
_LINKS_PER_NODE = 6
_GRAIN = 2.0**44
"""Beliefs are equal if their probabilities round to the same multiples of one over this."""


class BeliefGraph(NamedTuple):
    """The tree of actions and observations, with equal beliefs merged through a transposition table.

    Nodes are beliefs, in breadth-first order. A choice is one of a node's actions, and its links lead to the
    beliefs that can follow. A terminal state is worth nothing, and gets no node.
    """

    level_ends: Ints
    """For each number of actions, how many nodes can be reached with at most that many."""
    buckets: Ints
    """The transposition table: an open-addressing hash table of node numbers plus one."""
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
    def empty(cls, nodes: int, levels: int) -> "BeliefGraph":
        """A graph with room for `nodes`, which is a power of two."""
        links = nodes * _LINKS_PER_NODE
        return cls(
            level_ends=np.zeros(levels + 1, np.int64),
            buckets=np.zeros(2 * nodes, np.int64),
            visible=np.empty(nodes, np.int64),
            rules=np.empty(nodes, np.int64),
            belief_starts=np.empty(nodes + 1, np.int64),
            beliefs=np.empty(nodes * _NUMBERS_PER_NODE),
            choice_starts=np.empty(nodes + 1, np.int64),
            link_starts=np.empty(links + 1, np.int64),
            payoffs=np.empty(links),
            targets=np.empty(links, np.int64),
            chances=np.empty(links),
        )


@inlined
def expected_payoff(arrays: ModelArrays, visible: int, belief: Floats, action: int) -> float:
    payoffs, total = arrays.payoffs[action, arrays.slot_starts[visible] :], 0.0
    for hidden in range(len(belief)):
        total += belief[hidden] * payoffs[hidden]
    return total


@kernel
def build_graph(
    graph: BeliefGraph,
    arrays: ModelArrays,
    successors: Successors,
    index: TableIndex,
    visible: int,
    belief: Floats,
    depth: int,
) -> bool:
    """Expand the graph breadth-first from a belief. Returns False if it runs out of room.

    A node is not expanded if the table has its value for all of the `depth` that is left there.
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
            in_table = graph.rules[node] >= 0 and depth - level <= index.values.shape[1]
            for action in arrays.legal_actions[span(arrays.legal_starts, visible)]:
                if in_table:
                    break
                count = expand(arrays, successors, visible, belief, action)
                if max(links + count, choices + 1) > len(graph.targets):
                    return False
                for seen in successors.visible[:count]:
                    if is_terminal(arrays, seen):
                        continue
                    after = successors.weights[span(arrays.slot_starts, seen)]
                    graph.chances[links] = normalise(after)
                    graph.targets[links] = target = _find_or_add(graph, nodes, seen, after)
                    links += 1
                    if target < 0:
                        return False
                    if target == nodes:
                        graph.rules[target] = nearest_rule(index, seen, after)
                        nodes += 1
                graph.payoffs[choices] = expected_payoff(arrays, visible, belief, action)
                choices += 1
                graph.link_starts[choices] = links
            node += 1
            graph.choice_starts[node] = choices
        graph.level_ends[level + 1] = nodes
    return True


@kernel
def _find_or_add(graph: BeliefGraph, nodes: int, visible: int, belief: Floats) -> int:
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


@kernel
def evaluate_leaves(
    graph: BeliefGraph,
    arrays: ModelArrays,
    leaves: LeafValues,
    index: TableIndex,
    depth: int,
    first: int,
    values: Floats,
) -> None:
    """Fill `values` with those of the nodes from `first` on, at a depth of 1 or 2."""
    for place in range(len(values)):
        node = first + place
        visible, belief = graph.visible[node], graph.beliefs[span(graph.belief_starts, node)]
        if _is_in_table(graph, index, node, depth):
            values[place] = index.values[graph.rules[node], depth - 1]
        elif depth == 2:
            values[place] = leaf_value(leaves, arrays, visible, belief)
        else:
            values[place] = -math.inf
            for action in arrays.legal_actions[span(arrays.legal_starts, visible)]:
                values[place] = max(values[place], expected_payoff(arrays, visible, belief, action))


@kernel
def bellman_backup(
    graph: BeliefGraph,
    discount: float,
    index: TableIndex,
    values: Floats,
    deeper: Floats,
    by_depth: Floats,
    out: Floats,
) -> None:
    """Back the leaves' `values` up to the root, one level at a time, with `deeper` as scratch space.

    The root's value at each depth goes into `by_depth`. It comes last, so its actions' values are left in
    `out`.
    """
    for level in range(len(graph.level_ends) - 2, -1, -1):
        depth = len(by_depth) - level
        for node in range(graph.level_ends[level] - 1, -1, -1):
            if _is_in_table(graph, index, node, depth):
                deeper[node] = index.values[graph.rules[node], depth - 1]
            else:
                deeper[node] = _best_action_value(graph, discount, node, values, out)
        by_depth[depth - 1] = deeper[0]
        values, deeper = deeper, values


@inlined
def _is_in_table(graph: BeliefGraph, index: TableIndex, node: int, depth: int) -> bool:
    return bool(graph.rules[node] >= 0 and depth <= index.values.shape[1])


@inlined
def _best_action_value(graph: BeliefGraph, discount: float, node: int, values: Floats, out: Floats) -> float:
    best = -math.inf
    for place, choice in enumerate(range(graph.choice_starts[node], graph.choice_starts[node + 1])):
        future = 0.0
        for link in range(graph.link_starts[choice], graph.link_starts[choice + 1]):
            future += graph.chances[link] * values[graph.targets[link]]
        out[place] = graph.payoffs[choice] + discount * future
        best = max(best, out[place])
    return best
