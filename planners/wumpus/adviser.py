"""Advice for a real robot on a real board: a player that is fed typed signals, with undo."""

from collections.abc import Callable
from itertools import accumulate, combinations
from typing import NamedTuple

from planners.explorer.coordinates import START, Tile, TilePose
from planners.wumpus.notebook import name_of
from planners.wumpus.player import CavePlayer
from planners.wumpus.signals import CODES, as_percept, in_words
from world.errors import UserError
from world.tiles.moves import Action


class Advice(NamedTuple):
    """The actions up to the next tile that is new, or to the end of the game."""

    steps: tuple[tuple[Action, TilePose], ...]
    """Each action, and the pose that it leads to."""
    reason: str


class Adviser:
    def __init__(self, new_player: Callable[[], CavePlayer]) -> None:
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
        """Take the signal of the tile `waiting_at`. One that cannot be true raises, and changes nothing."""
        tile = self.waiting_at
        if tile is None:
            raise UserError("the game is over; type undo or quit")
        if not self._can_be({**self.signals, tile: signal}):
            raise UserError(self._contradiction(tile, signal))
        self.signals[tile] = signal
        self._advise(tile)

    def undo(self) -> tuple[Tile, int]:
        """Take back the latest signal, and give it."""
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
        book, percept = self.player.notebook, as_percept(self.signals[tile], tile == START)
        if percept.item:
            self.player.decide(percept)  # a grab, which the robot has made already
        actions = [self.player.decide(percept._replace(item=False))]
        pose, reason = book.pose, self.player.reason
        while Action.STOP not in (actions[-1], *self.player.route):
            if (tile := book.pose.after(actions[-1]).tile) not in self.signals:
                break
            actions.append(self.player.decide(book.sensed[tile]))
        if Action.STOP in self.player.route:
            actions += self.player.route
        poses = list(accumulate(actions, TilePose.after, initial=pose))[1:]
        self.advice = Advice(tuple(zip(actions, poses, strict=True)), reason)
        self.waiting_at = None if actions[-1] is Action.STOP else poses[-1].tile

    def _can_be(self, signals: dict[Tile, int]) -> bool:
        belief = self.player.notebook.belief
        logic, known = belief.logic, belief.logic.at_first
        for tile, signal in signals.items():
            known = logic.arrived(known, logic.sheet.spot(tile), as_percept(signal, tile == START))
        return belief.is_possible(known)

    def _contradiction(self, tile: Tile, signal: int) -> str:
        """Name the least that is wrong with the signal, and the earlier ones that are needed to show it."""
        witnesses = dict(self.signals)
        for other in self.signals:
            rest = {place: given for place, given in witnesses.items() if place != other}
            if not self._can_be({**rest, tile: signal}):
                witnesses = rest
        changes = (change for count in range(1, 5) for change in combinations(CODES.items(), count))
        wrong = next(
            (it for it in changes if self._can_be({**self.signals, tile: signal ^ sum(dict(it).values())})),
            (),
        )
        claim = " and ".join(name if signal & code else f"no {name}" for name, code in wrong)
        earlier = ", ".join(f"{in_words(given)} at {name_of(place)}" for place, given in witnesses.items())
        rules = self.player.notebook.rules
        return (
            f"{claim or in_words(signal)} at {name_of(tile)} contradicts "
            f"{f'the earlier signals ({earlier})' if earlier else 'the rules'} on a board with "
            f"{rules.pits.count} pit{'s' * (rules.pits.count != 1)}, "
            f"{rules.enemies.count} wumpus{'es' * (rules.enemies.count != 1)} and gold that can be reached"
        )
