"""The cartographer's policy while it plays for points."""

import numpy as np

from planners.twisty.belief import MazeBelief
from planners.twisty.known_graph import KnownGraph
from world.twisty.moves import EXITS, RoomKind, TwistyMove, TwistyPercept

JITTER = 0.015
"""Relative noise on the exits' values, since a fixed choice among near-equal exits could go in circles."""
REVISIT_PENALTY = 0.2
"""An exit's value is divided by this power of the visits to the place behind it, a count that is certain."""
OUTWARD = 1.75
"""The factor on a room's value for each passage further from the start, when a token locates the player."""
DROP_ABOVE = 0.07
TAKE_BELOW = 0.3
"""A token is left where the exit taken is likely to be untried, and carried along if it is not."""
ENOUGH_IN_HAND = 3


class ScoringPolicy:
    """A policy that takes the exit of the highest expected value, and drops tokens at untried exits."""

    def __init__(self, known: KnownGraph, belief: MazeBelief, random: np.random.Generator) -> None:
        self._known = known
        self._belief = belief
        self._random = random
        self._untried: float | None = None

    def decide(self, percept: TwistyPercept, turns_left: int) -> TwistyMove:
        if percept.room is not RoomKind.ORDINARY:
            self._untried = None
            return TwistyMove(0)
        values, untried = self._belief.exit_values(turns_left, 1.0 if percept.token is None else OUTWARD)
        values = (values + np.finfo(float).tiny) * (1 + JITTER * self._random.random(EXITS))
        for number, to in self._known.here.successors():
            values[number] /= to.visits**REVISIT_PENALTY
        best = int(values.argmax())
        self._untried = chance = min(float(untried[best]), 1.0)
        held = self._known.held
        if percept.token is None:
            return TwistyMove(best, drop=held[0] if held and chance > DROP_ABOVE else None)
        return TwistyMove(best, take=len(held) < ENOUGH_IN_HAND and chance < TAKE_BELOW)

    @property
    def purpose(self) -> str:
        """Why the last exit was chosen, as words that follow "exit 3"."""
        if self._untried is None:
            return "is the only one"
        maps = f"the likeliest of {self._belief.particle_count} maps has {self._belief.rooms} rooms"
        if self._untried < TAKE_BELOW:
            return f"is the best of the known ways on; {maps}"
        return f"is untried with chance {self._untried:.0%}; {maps}"
