"""What a player knows for certain: which moments of its walk were spent in the same room."""

from collections import deque
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field

from world.twisty.moves import RoomKind, TwistyMove, TwistyPercept


@dataclass(eq=False, slots=True)
class Place:
    """Visits that are proven to be to one room. Two places may yet be the same room."""

    kind: RoomKind
    first_visit: int
    last_visit: int
    visits: int = 0
    exits: dict[int, "Place"] = field(default_factory=dict)
    merged_into: "Place | None" = None

    @property
    def latest(self) -> "Place":
        """The place that this one has become part of."""
        place = self
        while place.merged_into:
            self.merged_into = place = place.merged_into
        return place

    def untried(self) -> list[int]:
        return [number for number in range(self.kind.exits) if number not in self.exits]

    def onward(self) -> Iterator[tuple[int, "Place"]]:
        return ((number, to.latest) for number, to in self.exits.items())


@dataclass(slots=True)
class Stay:
    """The turns for which a token lay in one room."""

    dropped: int
    taken: int | None = None


class Notebook:
    """Seeing a token again proves that two places are one, and so too the places behind their exits."""

    def __init__(self, tokens: int) -> None:
        self.walk = [Place(RoomKind.START, 0, 0, visits=1)]
        """The place at each turn."""
        self.exits_taken: list[int] = []
        self.held = list(range(tokens))
        self.lying: dict[int, Stay] = {}
        self.stays: list[Stay] = []
        self.landmarks = {RoomKind.START: self.walk[0]}
        self._underfoot: int | None = None

    @property
    def turn(self) -> int:
        return len(self.walk) - 1

    @property
    def here(self) -> Place:
        return self.walk[-1].latest

    @property
    def treasure_found(self) -> bool:
        return RoomKind.TREASURE in self.landmarks

    def place_of(self, stay: Stay) -> Place:
        return self.walk[stay.dropped].latest

    def route_to(self, wanted: Callable[[Place], bool]) -> deque[int] | None:
        """The fewest known exits from here to a place that is wanted."""
        queue = [self.here]
        came_by: dict[Place, tuple[Place, int] | None] = {self.here: None}
        for place in queue:
            if wanted(place):
                route: deque[int] = deque()
                step = came_by[place]
                while step:
                    route.appendleft(step[1])
                    step = came_by[step[0]]
                return route
            for number, to in place.onward():
                if to not in came_by:
                    came_by[to] = place, number
                    queue.append(to)
        return None

    def record(self, move: TwistyMove, after: TwistyPercept) -> None:
        """Note a move, and what was seen after it."""
        if move.drop is not None:
            self.held.remove(move.drop)
            self.lying[move.drop] = Stay(self.turn)
            self.stays.append(self.lying[move.drop])
        if move.take and self._underfoot is not None:
            self.held.append(self._underfoot)
            self.lying.pop(self._underfoot).taken = self.turn
        self._underfoot = after.token
        origin, turn = self.here, self.turn + 1
        place = origin.exits.setdefault(move.exit, Place(after.room, turn, turn)).latest
        place.last_visit = turn
        place.visits += 1
        self.walk.append(place)
        self.exits_taken.append(move.exit)
        if after.token is not None:
            _merge(place, self.place_of(self.lying[after.token]))
        if after.room is not RoomKind.ORDINARY:
            landmark = self.landmarks.setdefault(after.room, place)
            _merge(place, landmark)
            # It has one passage, so its exit leads back to where the player came from.
            _merge(landmark.latest.exits.setdefault(0, origin), origin)


def _merge(one: Place, other: Place) -> None:
    pairs = [(one, other)]
    while pairs:
        older, newer = sorted((place.latest for place in pairs.pop()), key=lambda place: place.first_visit)
        if older is not newer:
            newer.merged_into = older
            older.visits += newer.visits
            older.last_visit = max(older.last_visit, newer.last_visit)
            pairs += [(older.exits.setdefault(number, to), to) for number, to in newer.exits.items()]
