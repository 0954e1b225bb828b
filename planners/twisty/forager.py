"""Playing for points, by the likely maps."""

import numpy as np

from planners.twisty.belief import Belief
from planners.twisty.notebook import Notebook
from world.twisty.moves import EXITS, RoomKind, TwistyMove, TwistyPercept

JITTER = 0.015
"""Exits that are within this share of the best are about as good, and a fixed choice could go in circles."""
WEAR = 0.2
"""How fast an exit loses worth with the visits to the place behind it, which no sketch can get wrong."""
OUTWARD = 1.75
"""What a room gains by lying one passage further from the start, when a token tells where the player is."""
DROP_ABOVE = 0.07
TAKE_BELOW = 0.3
"""A token is left where the exit taken is likely to be untried, and carried along if it is not."""
ENOUGH_IN_HAND = 3


class Forager:
    def __init__(self, notebook: Notebook, belief: Belief, random: np.random.Generator) -> None:
        self._notebook = notebook
        self._belief = belief
        self._random = random
        self._untried: float | None = None

    def decide(self, percept: TwistyPercept, turns_left: int) -> TwistyMove:
        if percept.room is not RoomKind.ORDINARY:
            self._untried = None
            return TwistyMove(0)
        worths, untried = self._belief.prospects(turns_left, 1.0 if percept.token is None else OUTWARD)
        worths = (worths + np.finfo(float).tiny) * (1 + JITTER * self._random.random(EXITS))
        for number, to in self._notebook.here.onward():
            worths[number] /= to.visits**WEAR
        best = int(worths.argmax())
        self._untried = chance = min(float(untried[best]), 1.0)
        held = self._notebook.held
        if percept.token is None:
            return TwistyMove(best, drop=held[0] if held and chance > DROP_ABOVE else None)
        return TwistyMove(best, take=len(held) < ENOUGH_IN_HAND and chance < TAKE_BELOW)

    @property
    def aim(self) -> str:
        if self._untried is None:
            return "is the only one"
        maps = f"the likeliest of {self._belief.sketches} maps has {self._belief.rooms} rooms"
        if self._untried < TAKE_BELOW:
            return f"is the best of the known ways on; {maps}"
        return f"is untried with chance {self._untried:.0%}; {maps}"
