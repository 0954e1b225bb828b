"""Writing a model in Python, with named variables and values."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, Literal

import numpy as np

from world.beliefs.model import Model, Names, Sparse, check_discount, check_size
from world.beliefs.variables import Changes, Code, Domains, Effect, Variables
from world.errors import UserError, located

__all__ = ["Description", "Effect", "State"]

State = Mapping[str, Any]
Ending = Literal["goal", "done"] | None


@dataclass(frozen=True, kw_only=True)
class Description:
    """A partly hidden world. A visible state is the values of the visible variables and of the cues."""

    actions: Sequence[str]
    visible: Domains = field(default_factory=dict)
    hidden: Domains = field(default_factory=dict)
    cues: Domains = field(default_factory=dict)
    """What is sensed after each action. A cue has its first value at the start and whenever it is not set."""
    discount: float = 1.0
    start: Changes | Sequence[Effect]
    """It sets every visible and hidden variable, and the visible ones for certain."""
    step: Callable[[State, str], Effect | Iterable[Effect]]
    """What an action does in a state. Variables that it does not set keep their values."""
    sense: Callable[[State, str], Changes] = field(default=lambda state, action: {})
    """The cues, given the new state and the action that led to it."""
    legal: Callable[[State, str], bool] = field(default=lambda visible, action: True)
    """Whether an action is allowed, given the visible variables."""
    ending: Callable[[State], Ending] = field(default=lambda visible: None)
    """Whether the game is over, given the visible variables."""

    def build(self) -> Model:
        """The model of all the states that can be reached from the start."""
        return _Walk(self).model()


class _Walk:
    """A visit to each state that can be reached."""

    def __init__(self, world: Description) -> None:
        self._world = world
        self._discount = check_discount(world.discount)
        self._actions = Names("action", world.actions).names
        Names("variable", [*world.visible, *world.hidden, *world.cues])  # refuses one that is given twice
        self._variables = Variables({**world.visible, **world.hidden})
        self._cues = Variables(world.cues, "cue")
        self._shown = len(world.visible)
        self._steps: dict[tuple[Code, int], dict[Code, tuple[float, float]]] = {}
        self._sightings: dict[tuple[Code, int], dict[tuple[Code, Code], float]] = {}
        self._entries = 0
        with located("start"):
            self._start = self._start_chances()
        self._states = set(self._start)
        waiting = list(self._start)
        while waiting:
            waiting += self._visit(waiting.pop())

    def _start_chances(self) -> dict[Code, float]:
        start = self._world.start
        effects = [Effect(start)] if isinstance(start, Mapping) else start
        outcomes = self._variables.outcomes(self._variables.first, effects)
        for name in (*self._world.visible, *self._world.hidden):
            if any(name not in effect.then for effect in effects):
                raise UserError(f"the variable '{name}' needs a value")
        if len({state[: self._shown] for state in outcomes}) > 1:
            raise UserError("each visible variable should have one certain value")
        return {state: chance for state, (chance, _) in outcomes.items()}

    def _legal(self, shown: Code) -> tuple[int, ...]:
        values = self._variables.decode(shown)
        if self._world.ending(values):
            return ()
        return tuple(index for index, name in enumerate(self._actions) if self._world.legal(values, name))

    def _visit(self, state: Code) -> list[Code]:
        """Note what each action does in a state, and give the states that are new."""
        values, label, new = self._variables.decode(state), self._variables.label(state), []
        for action in self._legal(state[: self._shown]):
            with located(f"'{self._actions[action]}' at '{label}'"):
                effects = self._world.step(values, self._actions[action])
                outcomes = self._variables.outcomes(
                    state, [effects] if isinstance(effects, Effect) else [*effects]
                )
                self._steps[state, action] = outcomes
                self._entries += len(outcomes)
            for after in outcomes:
                if (after, action) not in self._sightings:
                    self._sense(after, action)
                if after not in self._states:
                    self._states.add(after)
                    new.append(after)
                check_size(len(self._states), len(self._actions), self._entries)
        return new

    def _sense(self, state: Code, action: int) -> None:
        sightings = self._sightings[state, action] = {}
        with located(f"the cues after '{self._actions[action]}' at '{self._variables.label(state)}'"):
            changes = self._world.sense(self._variables.decode(state), self._actions[action])
            for cues, (chance, _) in self._cues.outcomes(self._cues.first, [Effect(changes)]).items():
                sightings[state[: self._shown], cues] = chance
        self._entries += len(sightings)

    def model(self) -> Model:
        start = next(iter(self._start))[: self._shown], self._cues.first
        states = {state: index for index, state in enumerate(sorted(self._states))}
        seen = sorted({start}.union(*self._sightings.values()))
        visible = {sight: index for index, sight in enumerate(seen)}
        rows = [(state, action) for state in states for action in range(len(self._actions))]
        steps = [sorted(self._steps.get(row, {}).items()) for row in rows]
        sightings = [sorted(self._sightings.get(row, {}).items()) for row in rows]
        return Model(
            states=tuple(map(self._variables.label, states)),
            visible=tuple(
                f"{self._variables.label(shown)} {self._cues.label(cues)}".strip() or "(nothing)"
                for shown, cues in seen
            ),
            actions=self._actions,
            legal=tuple(self._legal(shown) for shown, _ in seen),
            goals=frozenset(
                index
                for (shown, _), index in visible.items()
                if self._world.ending(self._variables.decode(shown)) == "goal"
            ),
            transitions=Sparse.of(
                [([states[after] for after, _ in row], [chance for _, (chance, _) in row]) for row in steps]
            ),
            payoffs=np.array([payoff for row in steps for _, (_, payoff) in row], dtype=np.float64),
            sightings=Sparse.of(
                [([visible[sight] for sight, _ in row], [chance for _, chance in row]) for row in sightings]
            ),
            discount=self._discount,
            start=visible[start],
            start_chances=np.array([self._start.get(state, 0.0) for state in states]),
        )
