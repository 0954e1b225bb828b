"""The logic of `animats board`: advice for a real robot on a real board, from signals that a person types."""

import re
from collections.abc import Callable
from itertools import accumulate, combinations
from typing import NamedTuple

from planners.explorer.coordinates import START, Tile, TilePose
from planners.wumpus.agent_state import tile_name
from planners.wumpus.base import CavePlanner
from world.core.errors import UserError, unknown
from world.tiles.moves import TileAction, TilePercept

CODES = {"breeze": 1, "stench": 2, "glimmer": 4, "gold": 8}
"""A tile's signal is the sum of the codes of all that is sensed there."""

_WORDS = CODES | {"b": 1, "s": 2, "nothing": 0, "none": 0}
_FILLERS = ("and", "a", "got", "the")


def parse_signal(line: str) -> int:
    """The signal in a line of words, numbers or both, such as `breeze and stench`, `1+2` or `3`."""
    words = [word for word in re.split(r"[\s,;+&\"']+", line.lower()) if word and word not in _FILLERS]
    if not words:
        raise UserError(f"{line!r:.40} names no signal")
    total = 0
    for word in words:
        if re.fullmatch(r"[-.0-9]+", word):
            if not (re.fullmatch(r"[0-9]{1,2}", word) and int(word) < 16):
                raise UserError(f"a sum of signals is a whole number from 0 to 15, not {word:.20}")
            code = int(word)
        elif word in _WORDS:
            code = _WORDS[word]
        else:
            raise unknown("signal", word[:20], [*CODES, "nothing", "undo", "quit"])
        if total & code:
            raise UserError(f"{in_words(total & code)} is given twice")
        total |= code
    return total


def in_words(signal: int) -> str:
    return " and ".join(name for name, code in CODES.items() if signal & code) or "nothing"


def _as_percept(signal: int, home: bool) -> TilePercept:
    breeze, stench, glimmer, gold = (bool(signal & code) for code in CODES.values())
    return TilePercept(item=gold, home=home, breeze=breeze, stench=stench, glimmer=glimmer)


class Advice(NamedTuple):
    """The actions up to the next tile that is new, or to the end of the game."""

    steps: tuple[tuple[TileAction, TilePose], ...]
    """Each action, and the pose that it leads to."""
    reason: str


class Adviser:
    """A planner driven by typed signals, one for each new tile. It checks their consistency and can undo."""

    def __init__(self, new_player: Callable[[], CavePlanner]) -> None:
        self._new_player = new_player
        self._restart()

    def _restart(self) -> None:
        self.player = self._new_player()
        self.signals: dict[Tile, int] = {}
        """In the order they were given."""
        self.advice: Advice | None = None
        self.waiting_at: Tile | None = START
        """The tile whose signal comes next, or None when the game is over."""

    def tell(self, signal: int) -> None:
        """Give the signal of the tile `waiting_at`.

        An impossible one raises UserError and changes nothing.
        """
        tile = self.waiting_at
        if tile is None:
            raise UserError("the game is over; type undo or quit")
        if not self._is_consistent({**self.signals, tile: signal}):
            raise UserError(self._contradiction(tile, signal))
        self.signals[tile] = signal
        self._advise(tile)

    def undo(self) -> tuple[Tile, int]:
        """Take back the latest signal. Returns its tile and the signal."""
        if not self.signals:
            raise UserError("there is nothing to undo")
        *kept, undone = self.signals.items()
        self._restart()
        for tile, signal in kept:
            self.signals[tile] = signal
            self._advise(tile)
        return undone

    def _advise(self, tile: Tile) -> None:
        """Play on over the tiles whose signals are known. The way home needs none."""
        state, percept = self.player.state, _as_percept(self.signals[tile], tile == START)
        if percept.item:
            self.player.decide(percept)  # a grab, which the robot has made already
        actions = [self.player.decide(percept._replace(item=False))]
        pose, reason = state.pose, self.player.reason
        while TileAction.STOP not in (actions[-1], *self.player.route):
            if (tile := state.pose.after(actions[-1]).tile) not in self.signals:
                break
            actions.append(self.player.decide(state.sensed[tile]))
        if TileAction.STOP in self.player.route:
            actions += self.player.route
        poses = list(accumulate(actions, TilePose.after, initial=pose))[1:]
        self.advice = Advice(tuple(zip(actions, poses, strict=True)), reason)
        self.waiting_at = None if actions[-1] is TileAction.STOP else poses[-1].tile

    def _is_consistent(self, signals: dict[Tile, int]) -> bool:
        posterior = self.player.state.posterior
        logic, known = posterior.logic, posterior.logic.initial
        for tile, signal in signals.items():
            known = logic.after_visit(known, logic.bitboard.bit(tile), _as_percept(signal, tile == START))
        return posterior.is_possible(known)

    def _contradiction(self, tile: Tile, signal: int) -> str:
        """A message naming the least that is wrong with a signal, and the signals it conflicts with."""
        witnesses = dict(self.signals)
        for other in self.signals:
            rest = {place: given for place, given in witnesses.items() if place != other}
            if not self._is_consistent({**rest, tile: signal}):
                witnesses = rest
        changes = (change for count in range(1, 5) for change in combinations(CODES.items(), count))
        wrong = next(
            (
                it
                for it in changes
                if self._is_consistent({**self.signals, tile: signal ^ sum(dict(it).values())})
            ),
            (),
        )
        claim = " and ".join(name if signal & code else f"no {name}" for name, code in wrong)
        earlier = ", ".join(f"{in_words(given)} at {tile_name(place)}" for place, given in witnesses.items())
        rules = self.player.state.rules
        return (
            f"{claim or in_words(signal)} at {tile_name(tile)} contradicts "
            f"{f'the earlier signals ({earlier})' if earlier else 'the rules'} on a board with "
            f"{rules.pits.count} pit{'s' * (rules.pits.count != 1)}, "
            f"{rules.enemies.count} wumpus{'es' * (rules.enemies.count != 1)} and gold that can be reached"
        )
