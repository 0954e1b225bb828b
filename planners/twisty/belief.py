"""The maps that a player thinks likely, kept in step with its notebook."""

import numpy as np

from planners.twisty.guesses import MOST_SKETCHES, Bench, Guesses
from planners.twisty.notebook import Notebook
from planners.twisty.odds import FIRST_TALLY
from planners.twisty.prospects import appraise
from planners.twisty.retelling import MOST_PLACES, Retelling
from planners.twisty.sifting import Clue, sift
from planners.twisty.sketch import FIRST_ORDINARY, START, TREASURE, is_tried, open_room
from world.arrays import Floats, Ints
from world.twisty.moves import EXITS, MAX_TOKENS, BelievedMap, RoomKind, TwistyMove, TwistyPercept

WORK = 4800
"""The sketches times their size, so that a turn costs the same in any maze."""
CLUES_A_TURN = 2
"""How many clues may be taken in again, on average, for each turn played."""

SPECIAL = {RoomKind.START: START, RoomKind.TREASURE: TREASURE}
"""The special rooms' numbers, which are also their pins."""
HERE = len(SPECIAL)
FIRST_TOKEN = HERE + 1
FIRST_PLACE = FIRST_TOKEN + MAX_TOKENS
NO_PINS = np.empty(0, np.int64)


class Belief:
    """Weighted sketches of the maze.

    A filter soon forgets the alternatives to its early guesses, and later clues then contradict every
    sketch. They are patched at once, and drawn afresh from the notebook when there is time.
    """

    def __init__(self, notebook: Notebook, seed: int) -> None:
        self._notebook = notebook
        self._guesses = Guesses.blank(FIRST_PLACE + MOST_PLACES)
        self._bench = Bench.blank(seed)
        self._pinned_tokens: set[int] = set()
        """A token that lies beyond the last retelling has no pin until it is seen again."""
        self._next_rethink = 0
        self.rethink()

    @property
    def rooms(self) -> int:
        """How many rooms the likeliest sketch has."""
        return int(self._guesses.rooms[self._likeliest])

    @property
    def sketches(self) -> int:
        return int(np.count_nonzero(self._guesses.weights))

    @property
    def _likeliest(self) -> int:
        return int(self._guesses.weights.argmax())

    def update(self, move: TwistyMove, percept: TwistyPercept) -> None:
        """Take in the move that the notebook has just recorded."""
        pins, lying = self._guesses.pins, self._notebook.lying
        if move.drop is not None:
            self._pin_token(move.drop, HERE)
        origin = self._notebook.walk[-2].latest
        marked = any(self._notebook.place_of(stay) is origin for stay in lying.values())
        seen = SPECIAL.get(percept.room)
        if percept.token in self._pinned_tokens:
            seen = FIRST_TOKEN + percept.token
        if seen is None:
            unseen = [FIRST_TOKEN + token for token in lying if token in self._pinned_tokens]
            clue = Clue(HERE, move.exit, HERE, pinned=False, marked=marked, overrules=True)
            self._sift(clue, apart=np.array([START, TREASURE, *unseen]))
            if percept.token is not None:
                self._pin_token(percept.token, HERE)
        else:
            self._sift(Clue(HERE, move.exit, seen, pinned=True, marked=marked, overrules=True), NO_PINS)
            pins[:, HERE] = pins[:, seen]
        if self._notebook.turn >= self._next_rethink and self._guesses.slips[self._likeliest]:
            self.rethink()

    def prospects(self, turns_left: int, outward: float) -> Floats:
        """Two rows: each exit's worth, and the chance that it is untried."""
        prospects = np.empty((2, EXITS))
        appraise(self._guesses, self._bench, HERE, turns_left, outward, prospects)
        return prospects

    def rethink(self) -> None:
        """Start again from one blank sketch, and take in the notebook's clues, the firmest first."""
        notebook, retelling = self._notebook, Retelling(self._notebook)
        numbers, apart = retelling.numbers, retelling.apart()
        pin = {place: SPECIAL.get(place.kind, FIRST_PLACE + number) for place, number in numbers.items()}
        self._start_in(SPECIAL.get(next(iter(numbers)).kind, FIRST_ORDINARY))
        reached = 0
        for origin, number, to in retelling.steps:
            pinned = numbers[to] <= reached or to.kind in SPECIAL
            marked = bool(apart[numbers[origin], numbers[origin]])
            reached = max(reached, numbers[to])
            others = FIRST_PLACE + apart[reached, :reached].nonzero()[0]
            clue = Clue(pin[origin], number, pin[to], pinned, marked, overrules=False)
            self._sift(clue, NO_PINS if pinned else np.append([START, TREASURE], others), places=reached + 1)
        self._guesses.pins[:, HERE] = self._guesses.pins[:, pin[notebook.here]]
        self._pinned_tokens.clear()
        for token, stay in notebook.lying.items():
            if (place := notebook.place_of(stay)) in pin:
                self._pin_token(token, pin[place])
        self._next_rethink = notebook.turn + len(retelling.steps) // CLUES_A_TURN

    def likeliest_map(self) -> BelievedMap:
        sketch, pins = self._guesses.sketches[self._likeliest], self._guesses.pins[self._likeliest].tolist()
        rooms = [room for room in self._rooms_by_age() if room != TREASURE or self._notebook.treasure_found]
        index = {room: at for at, room in enumerate(rooms)}
        kind_of = {room: kind for kind, room in SPECIAL.items()}
        kinds = [kind_of.get(room, RoomKind.ORDINARY) for room in rooms]
        lying = [token for token in self._notebook.lying if token in self._pinned_tokens]
        tokens = tuple((token, index[pins[FIRST_TOKEN + token]]) for token in lying)
        sure = {at for _, at in tokens} | {index.get(room) for room in kind_of}
        return BelievedMap(
            kinds=tuple(kinds),
            exits=tuple(
                tuple(
                    index[sketch[room, at]] if is_tried(sketch, room, at) else None
                    for at in range(kind.exits)
                )
                for room, kind in zip(rooms, kinds, strict=True)
            ),
            here=index[pins[HERE]],
            tokens=tokens,
            doubted=tuple(at for at in range(len(rooms)) if at not in sure),
        )

    def _rooms_by_age(self) -> list[int]:
        """The likeliest sketch's rooms, in the order in which the walk would come to them."""
        doors = self._guesses.sketches[self._likeliest, : self.rooms].tolist()
        walk = [START]
        for number in self._notebook.exits_taken[:MOST_PLACES]:
            walk.append(max(doors[walk[-1]][number], START))
        return list(dict.fromkeys([*walk, *range(self.rooms)]))

    def _start_in(self, room: int) -> None:
        guesses = self._guesses
        guesses.weights[:] = 0
        guesses.weights[0], guesses.slips[0], guesses.tallies[0] = 1, 0, FIRST_TALLY
        guesses.rooms[0] = max(room + 1, FIRST_ORDINARY)
        for known in range(guesses.rooms[0]):
            open_room(guesses.sketches[0], known)
        guesses.pins[0] = room
        guesses.pins[0, [START, TREASURE]] = START, TREASURE

    def _pin_token(self, token: int, pin: int) -> None:
        self._guesses.pins[:, FIRST_TOKEN + token] = self._guesses.pins[:, pin]
        self._pinned_tokens.add(token)

    def _sift(self, clue: Clue, apart: Ints, places: int = 0) -> None:
        keep = min(MOST_SKETCHES, WORK // (self.rooms + EXITS))
        sift(self._guesses, self._bench, clue, apart, FIRST_PLACE + places, keep)
