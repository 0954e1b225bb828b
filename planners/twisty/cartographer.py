"""The cartographer: it plays for points while there are some to be had, and then proves its map."""

import numpy as np

from planners.twisty.belief import Belief
from planners.twisty.forager import Forager
from planners.twisty.notebook import Notebook
from planners.twisty.player import TwistyPlanner
from planners.twisty.surveyor import Surveyor
from world.streams import stream_seed
from world.twisty.moves import BelievedMap, TwistyMove, TwistyPercept, TwistyRules, letter

MOSTLY_SEEN = 8
PICKED_CLEAN = 20
TREASURE_HOPELESS = 100
"""Stages of a game, in turns played for each believed room."""


class Cartographer(TwistyPlanner):
    def __init__(self, rules: TwistyRules, seed: int) -> None:
        self._rules = rules
        self._random = np.random.default_rng(seed)
        self._notebook = Notebook(rules.tokens)
        self._belief = Belief(self._notebook, stream_seed(seed, "sketches"))
        self._forager = Forager(self._notebook, self._belief, self._random)
        self._surveyor: Surveyor | None = None
        self._has_surveyed = False
        self._move: TwistyMove | None = None

    def decide(self, percept: TwistyPercept, /) -> TwistyMove:
        if self._move:
            self._notebook.record(self._move, percept)
            if not self._surveyor:
                self._belief.update(self._move, percept)
        if not self._has_surveyed and self._time_to_survey():
            self._surveyor, self._has_surveyed = Surveyor(self._notebook, self._random), True
        elif self._survey_is_hopeless():
            self._surveyor = None
            self._belief.rethink()
        if self._surveyor:
            self._move = self._surveyor.decide(percept)
        else:
            self._move = self._forager.decide(percept, self._rules.turns - self._notebook.turn)
        return self._move

    @property
    def reason(self) -> str:
        if not self._move:
            return ""
        handled = "took the token; " if self._move.take else ""
        if self._move.drop is not None:
            handled = f"dropped {letter(self._move.drop)}; "
        return f"{handled}exit {self._move.exit} {(self._surveyor or self._forager).aim}"

    def believed_map(self) -> BelievedMap:
        return self._surveyor.believed_map() if self._surveyor else self._belief.likeliest_map()

    def _time_to_survey(self) -> bool:
        """A survey scores slowly, so it waits until few points are left or there is time for both."""
        if not self._rules.tokens:
            return False
        turn, rooms = self._notebook.turn, self._belief.rooms
        if not self._notebook.treasure_found:
            return turn >= max(TREASURE_HOPELESS * rooms, self._rules.turns / 2)
        ample = turn + self._survey_turns(rooms) <= self._rules.turns
        return turn >= (MOSTLY_SEEN if ample else PICKED_CLEAN) * rooms

    def _survey_is_hopeless(self) -> bool:
        """Whether it has found more rooms than it can prove in the time."""
        if not self._surveyor or self._surveyor.proven:
            return False
        return self._survey_turns(len(self._surveyor.settled)) > self._rules.turns

    def _survey_turns(self, rooms: int) -> float:
        """About the fewest turns in which this many rooms can be proven."""
        return rooms * (20 + 8 * rooms / self._rules.tokens)
