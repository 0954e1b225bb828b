"""The value of the last two actions before the horizon, in closed form.

Each way to spend them (an action, what is then seen, and a last action) pays a linear function of the belief.
With those functions as the columns of a matrix, one product replaces the widest two levels of a search.
"""

import math
from functools import lru_cache
from typing import NamedTuple

import numpy as np

from planners.lookahead.updates import Branches, Dynamics, branch, dynamics_of, is_ending, span
from world.arrays import Floats, Ints
from world.beliefs.model import Model
from world.kernels import allocating_kernel, inlined, kernel

_MOST_NUMBERS = 12_000_000
_MOST_WORK = 5e8
_AT_ONCE = -1


class Closings(NamedTuple):
    """A first action is worth the sum, over its groups of columns, of the best column in each.

    Its first group is its own payoff. Each other is a visible state, with a column for each action there.
    """

    group_starts: Ints
    """For each entry of `Dynamics.legal_actions`."""
    column_starts: Ints
    """For each group."""
    first_columns: Ints
    """For each visible state."""
    matrix_starts: Ints
    matrices: Floats
    """For each visible state, a row for each hidden state."""
    products: Floats
    """Room to work in."""

    @classmethod
    def empty(cls) -> "Closings":
        starts, numbers = np.empty(0, np.int64), np.empty(0)
        return cls(starts, starts, starts, starts, numbers, numbers)


@lru_cache(maxsize=8)
def closings_of(model: Model) -> Closings | None:
    """None if the model is so dense that they would take long to make, or much memory."""
    dynamics, states = dynamics_of(model), len(model.states)
    if len(dynamics.slot_states) * len(model.payoffs) * len(dynamics.sight_slots) / states**2 > _MOST_WORK:
        return None
    sizes = np.diff(dynamics.slot_starts)
    group_starts, groups = _list_groups(dynamics, Branches.of(model))
    column_starts = _starts(np.where(groups == _AT_ONCE, 1, np.diff(dynamics.legal_starts)[groups]))
    first_columns = column_starts[group_starts[dynamics.legal_starts]]
    widths = np.diff(first_columns)
    if sizes @ widths > _MOST_NUMBERS:
        return None
    matrices, products = np.zeros(sizes @ widths), np.empty(widths.max())
    closings = Closings(
        group_starts, column_starts, first_columns, _starts(sizes * widths), matrices, products
    )
    _fill(closings, dynamics, groups, np.empty(len(model.visible), np.int64))
    return closings


def _starts(lengths: Ints) -> Ints:
    return np.concatenate([[0], lengths.cumsum()])


@allocating_kernel
def _list_groups(dynamics: Dynamics, branches: Branches) -> tuple[Ints, Ints]:
    starts, groups = [0], []
    for visible in range(len(dynamics.slot_starts) - 1):
        anything = np.ones(dynamics.slot_starts[visible + 1] - dynamics.slot_starts[visible])
        for action in dynamics.legal_actions[span(dynamics.legal_starts, visible)]:
            groups.append(_AT_ONCE)
            for seen in branches.visible[: branch(dynamics, branches, visible, anything, action)]:
                if not is_ending(dynamics, seen):
                    groups.append(seen)
            starts.append(len(groups))
    return np.array(starts), np.array(groups)


@kernel
def _fill(closings: Closings, dynamics: Dynamics, groups: Ints, columns: Ints) -> None:
    """`columns` is room to note where each next visible state's group begins."""
    for visible in range(len(columns)):
        first = closings.first_columns[visible]
        width = closings.first_columns[visible + 1] - first
        for choice in range(dynamics.legal_starts[visible], dynamics.legal_starts[visible + 1]):
            action, own = dynamics.legal_actions[choice], closings.group_starts[choice]
            for group in range(own + 1, closings.group_starts[choice + 1]):
                columns[groups[group]] = closings.column_starts[group] - first
            for hidden, slot in enumerate(
                range(dynamics.slot_starts[visible], dynamics.slot_starts[visible + 1])
            ):
                row = closings.matrices[closings.matrix_starts[visible] + hidden * width :]
                row[closings.column_starts[own] - first] = dynamics.payoffs[action, slot]
                _add_last_payoffs(dynamics, dynamics.slot_states[slot], action, columns, row)


@inlined
def _add_last_payoffs(dynamics: Dynamics, state: int, action: int, columns: Ints, row: Floats) -> None:
    before = state * len(dynamics.payoffs) + action
    for step in range(dynamics.step_starts[before], dynamics.step_starts[before + 1]):
        after = dynamics.step_states[step] * len(dynamics.payoffs) + action
        for sight in range(dynamics.sight_starts[after], dynamics.sight_starts[after + 1]):
            seen, slot = dynamics.sight_visible[sight], dynamics.sight_slots[sight]
            chance = dynamics.step_chances[step] * dynamics.sight_chances[sight]
            if chance:
                for place, last in enumerate(dynamics.legal_actions[span(dynamics.legal_starts, seen)]):
                    row[columns[seen] + place] += dynamics.discount * chance * dynamics.payoffs[last, slot]


@inlined
def closing_value(closings: Closings, dynamics: Dynamics, visible: int, belief: Floats) -> float:
    """A belief's value at depth 2."""
    first = closings.first_columns[visible]
    products = closings.products[: closings.first_columns[visible + 1] - first]
    products[:] = 0
    for hidden, chance in enumerate(belief):
        if chance:
            row = closings.matrices[closings.matrix_starts[visible] + hidden * len(products) :]
            for column in range(len(products)):
                products[column] += chance * row[column]
    best = -math.inf
    for choice in range(dynamics.legal_starts[visible], dynamics.legal_starts[visible + 1]):
        total = 0.0
        for group in range(closings.group_starts[choice], closings.group_starts[choice + 1]):
            most = -math.inf
            for column in range(closings.column_starts[group], closings.column_starts[group + 1]):
                most = max(most, products[column - first])
            total += most
        best = max(best, total)
    return best
