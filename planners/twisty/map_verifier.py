"""The cartographer's policy while it proves its map, by deduction from the known graph alone.

A place is settled once it is known to differ from every other settled place. The verifier leaves tokens at
places that are in doubt, and then visits each place that might be one of them, by exits that it has taken
before. Seeing the token merges two places. A marked place that merges with no settled one is settled itself.
When nothing is in doubt it tries a new exit, and wanders until it meets a token.
"""

from collections import deque

import numpy as np

from planners.twisty.known_graph import KnownGraph, Place
from world.twisty.moves import BelievedMap, RoomKind, TwistyMove, TwistyPercept

COMPARISON_DEPTH = 2
"""How many exits deep two places are compared before a walk is spent on testing them."""


class MapVerifier:
    """A policy that tests places with tokens until the map is `proven`, and then walks at random.

    The caller records each move in `known` before the next call of `decide`.
    """

    def __init__(self, known: KnownGraph, random: np.random.Generator) -> None:
        self._known = known
        self._random = random
        self._route: deque[int] = deque()
        self.proven = False
        self.settled: set[Place] = set()
        self.purpose = ""
        """Why the last exit was chosen, as words that follow "exit 3"."""

    def decide(self, percept: TwistyPercept) -> TwistyMove:
        known, here = self._known, self._known.here
        if self.proven:
            return TwistyMove(int(self._random.integers(here.kind.exits)))
        self.settled = {place.root for place in self.settled}
        can_drop = known.held and percept == (RoomKind.ORDINARY, None)
        spare = known.held[0] if can_drop else None
        drop = spare if self._in_doubt(here) else None
        if drop is not None or not self._route:
            self._route = self._plan(dropping=drop is not None)
        if not self._route:
            exits = here.untried() or range(here.kind.exits)
            return TwistyMove(exits[self._random.integers(len(exits))], drop=spare)
        token_is_spare = percept.token is not None and here in self.settled
        return TwistyMove(
            self._route.popleft(), drop, take=token_is_spare and bool(known.route_to(self._in_doubt))
        )

    def believed_map(self) -> BelievedMap:
        """The settled places and, as doubted, those next to them or holding a token or the player."""
        known = self._known
        marked = {token: known.place_of(interval) for token, interval in known.dropped_tokens.items()}
        landmarks = (place.root for place in known.landmarks.values())
        places = {*self._fringe(), *marked.values(), *landmarks, known.here}
        index = {place: at for at, place in enumerate(sorted(places, key=lambda place: place.first_visit))}
        ends = [{number: index.get(to) for number, to in place.successors()} for place in index]
        return BelievedMap(
            kinds=tuple(place.kind for place in index),
            exits=tuple(tuple(map(ends[at].get, range(place.kind.exits))) for place, at in index.items()),
            here=index[known.here],
            tokens=tuple((token, index[place]) for token, place in marked.items()),
            doubted=tuple(at for place, at in index.items() if self._in_doubt(place)),
        )

    def _plan(self, dropping: bool) -> deque[int]:
        """The route to the next test. It is empty if the next step is to try an exit of this room."""
        known, route_to = self._known, self._known.route_to
        if self.settled and route_to(self.settled.__contains__) is None:
            self.purpose = "is a guess at the way back to a token"
            return deque()
        marked_since = {
            known.place_of(interval): interval.dropped for interval in known.dropped_tokens.values()
        }
        if dropping:
            marked_since[known.here] = known.turn
        tests = [(marked, since) for marked, since in marked_since.items() if self._in_doubt(marked)]
        fringe = self._fringe() if tests else set()
        if tests and (
            route := route_to(lambda to: to in fringe and any(self._may_be(to, *t) for t in tests))
        ):
            self.purpose = "leads towards a place that may be the one with a token"
            return route
        self.settled.update(marked for marked, _ in tests if route_to({marked}.__contains__) is not None)
        if (route := route_to(self._in_doubt)) is not None:
            if len(known.held) > dropping or known.here in marked_since:
                self.purpose = "leads towards a place in doubt, to mark it"
                return route
            if route := route_to(marked_since.__contains__):
                self.purpose = "leads towards a token that is needed elsewhere"
                return route
        route = route_to(lambda place: bool(place.untried()))
        self.proven = route is None
        self.purpose = "leads towards an untried exit" if route else "is untried"
        if self.proven:
            self.purpose = "is as good as any, since the map is proven"
        return route or deque()

    def _fringe(self) -> set[Place]:
        """The settled places and those one exit beyond. The rest fold into them as these are merged."""
        return self.settled | {to for place in self.settled for _, to in place.successors()}

    def _in_doubt(self, place: Place) -> bool:
        return place.kind is RoomKind.ORDINARY and place not in self.settled

    def _may_be(self, place: Place, marked: Place, since: int) -> bool:
        """Whether `place` could be the room `marked`, which has held a token from the turn `since`."""
        return (
            place is not marked
            and place.last_visit < since
            and not self._differ(place, marked, COMPARISON_DEPTH)
        )

    def _differ(self, one: Place, other: Place, depth: int) -> bool:
        """Whether the same few exits lead from two places to rooms that are known to differ."""
        if one is other:
            return False
        if one.kind != other.kind or (one in self.settled and other in self.settled):
            return True
        return depth > 0 and any(
            self._differ(to, other.exits[number].root, depth - 1)
            for number, to in one.successors()
            if number in other.exits
        )
