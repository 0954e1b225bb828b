"""Bayes' rule, for the belief that a planner holds and for those that it imagines."""

from functools import lru_cache
from typing import NamedTuple

import numpy as np

from world.arrays import Floats, Ints
from world.beliefs.model import Model
from world.errors import UserError
from world.kernels import inlined, kernel


class Dynamics(NamedTuple):
    """A model as kernels read it. A slot is a visible state together with one of its hidden states."""

    discount: float
    slot_starts: Ints
    slot_states: Ints
    legal_starts: Ints
    legal_actions: Ints
    payoffs: Floats
    """Expected, by action and slot."""
    step_starts: Ints
    step_states: Ints
    step_chances: Floats
    sight_starts: Ints
    sight_visible: Ints
    sight_slots: Ints
    sight_chances: Floats


class Branches(NamedTuple):
    """Where `branch` leaves what it finds, and the room that it works in."""

    visible: Ints
    """The visible states that can follow."""
    weights: Floats
    """For each of their slots, its probability. They are a belief once divided by their sum."""
    is_listed: Ints
    states: Ints
    masses: Floats

    @classmethod
    def of(cls, model: Model) -> "Branches":
        visible, states, slots = len(model.visible), len(model.states), sum(map(len, model.possible))
        return cls(
            np.zeros(visible, np.int64),
            np.zeros(slots),
            np.zeros(visible, np.int64),
            np.zeros(states, np.int64),
            np.zeros(states),
        )


@lru_cache(maxsize=8)
def dynamics_of(model: Model) -> Dynamics:
    steps, sights, state_count = model.transitions, model.sightings, len(model.states)
    sizes, slot_states = [len(states) for states in model.possible], np.concatenate(model.possible)
    slot_keys = np.repeat(np.arange(len(sizes)), sizes) * state_count + slot_states
    payoffs = np.bincount(steps.rows, steps.chances * model.payoffs, len(steps.starts) - 1).astype(np.float64)
    return Dynamics(
        model.discount,
        np.cumsum([0, *sizes]),
        slot_states,
        np.cumsum([0, *map(len, model.legal)]),
        np.array([action for actions in model.legal for action in actions], np.int64),
        payoffs.reshape(state_count, -1)[slot_states].T.copy(),
        *steps,
        sights.starts,
        sights.columns,
        np.searchsorted(slot_keys, sights.columns * state_count + sights.rows // len(model.actions)),
        sights.chances,
    )


@inlined
def branch(dynamics: Dynamics, branches: Branches, visible: int, belief: Floats, action: int) -> int:
    """Work out all that can follow an action, and give the number of visible states."""
    count = 0
    for state in branches.states[: _predict(dynamics, branches, visible, belief, action)]:
        mass, row = branches.masses[state], state * len(dynamics.payoffs) + action
        branches.masses[state] = 0
        for entry in range(dynamics.sight_starts[row], dynamics.sight_starts[row + 1]):
            seen, weight = dynamics.sight_visible[entry], mass * dynamics.sight_chances[entry]
            if weight and not branches.is_listed[seen]:
                branches.is_listed[seen] = True
                branches.visible[count] = seen
                count += 1
                branches.weights[span(dynamics.slot_starts, seen)] = 0
            branches.weights[dynamics.sight_slots[entry]] = weight
    for seen in branches.visible[:count]:
        branches.is_listed[seen] = False
    return count


@inlined
def _predict(dynamics: Dynamics, branches: Branches, visible: int, belief: Floats, action: int) -> int:
    """Put each next state's probability in `masses`, list the states, and give their number."""
    count = 0
    for hidden, chance in enumerate(belief):
        if not chance:
            continue
        row = dynamics.slot_states[dynamics.slot_starts[visible] + hidden] * len(dynamics.payoffs) + action
        for entry in range(dynamics.step_starts[row], dynamics.step_starts[row + 1]):
            state, mass = dynamics.step_states[entry], chance * dynamics.step_chances[entry]
            if mass and not branches.masses[state]:
                branches.states[count] = state
                count += 1
            branches.masses[state] += mass
    return count


@inlined
def span(starts: Ints, row: int) -> slice:
    return slice(starts[row], starts[row + 1])


@inlined
def is_ending(dynamics: Dynamics, visible: int) -> bool:
    return bool(dynamics.legal_starts[visible] == dynamics.legal_starts[visible + 1])


@inlined
def normalise(weights: Floats) -> float:
    """Make a belief of them, and give the sum that they had."""
    total = 0.0
    for weight in weights:
        total += weight
    for hidden in range(len(weights)):
        weights[hidden] /= total
    return total


@kernel
def _update(
    dynamics: Dynamics,
    branches: Branches,
    visible: int,
    belief: Floats,
    action: int,
    seen: int,
    after: Floats,
) -> bool:
    for candidate in branches.visible[: branch(dynamics, branches, visible, belief, action)]:
        if candidate == seen:
            for hidden, weight in enumerate(branches.weights[span(dynamics.slot_starts, seen)]):
                after[hidden] = weight
            normalise(after)
            return True
    return False


def check_belief(model: Model, visible: int, belief: Floats) -> None:
    """Kernels do not check their indices."""
    if not 0 <= visible < len(model.visible):
        raise UserError(f"there is no visible state {visible}")
    if len(belief) != len(model.possible[visible]):
        raise UserError(
            f"a belief at '{model.visible[visible]}' has {len(model.possible[visible])} probabilities, "
            f"not {len(belief)}"
        )


class Updater:
    def __init__(self, model: Model) -> None:
        self._model = model
        self._dynamics = dynamics_of(model)
        self._branches = Branches.of(model)

    def after(self, visible: int, belief: Floats, action: int, seen: int) -> Floats:
        """The belief after taking `action` and finding the visible state `seen`."""
        model = self._model
        check_belief(model, visible, belief)
        if action not in model.legal[visible]:
            raise UserError(f"action {action} is not legal at '{model.visible[visible]}'")
        if 0 <= seen < len(model.visible):
            after = np.empty(len(model.possible[seen]))
            if _update(self._dynamics, self._branches, visible, belief, action, seen, after):
                return after
        raise self.impossible(seen, f"after '{model.actions[action]}' at '{model.visible[visible]}'")

    def impossible(self, seen: int, when: str) -> UserError:
        name = self._model.visible[seen] if 0 <= seen < len(self._model.visible) else seen
        return UserError(f"the observation '{name}' is impossible {when}: the model gives it no chance")
