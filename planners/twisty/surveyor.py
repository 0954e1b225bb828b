"""Proving a map by deduction alone.

A place is settled once it is known to differ from every other settled place. The surveyor leaves tokens at
places that are in doubt, and then visits each place that might be one of them, by exits that it has taken
before. A sighting merges two places; a marked place that merges with no settled one is settled itself.
When nothing is in doubt it tries a new exit, and wanders until it meets a token.
"""

from collections import deque

import numpy as np

from planners.twisty.notebook import Notebook, Place
from world.twisty.moves import BelievedMap, RoomKind, TwistyMove, TwistyPercept

FORESIGHT = 2
"""How many exits deep two places are compared before the trouble is taken to test them."""


class Surveyor:
    def __init__(self, notebook: Notebook, random: np.random.Generator) -> None:
        self._notebook = notebook
        self._random = random
        self._route: deque[int] = deque()
        self.proven = False
        self.settled: set[Place] = set()
        self.aim = ""

    def decide(self, percept: TwistyPercept) -> TwistyMove:
        notebook, here = self._notebook, self._notebook.here
        if self.proven:
            return TwistyMove(int(self._random.integers(here.kind.exits)))
        self.settled = {place.latest for place in self.settled}
        can_drop = notebook.held and percept == (RoomKind.ORDINARY, None)
        spare = notebook.held[0] if can_drop else None
        drop = spare if self._in_doubt(here) else None
        if drop is not None or not self._route:
            self._route = self._plan(dropping=drop is not None)
        if not self._route:
            exits = here.untried() or range(here.kind.exits)
            return TwistyMove(exits[self._random.integers(len(exits))], drop=spare)
        idle = percept.token is not None and here in self.settled
        return TwistyMove(self._route.popleft(), drop, take=idle and bool(notebook.route_to(self._in_doubt)))

    def believed_map(self) -> BelievedMap:
        """The settled places, and in doubt those next to them or in use."""
        notebook = self._notebook
        marked = {token: notebook.place_of(stay) for token, stay in notebook.lying.items()}
        landmarks = (place.latest for place in notebook.landmarks.values())
        places = {*self._fringe(), *marked.values(), *landmarks, notebook.here}
        index = {place: at for at, place in enumerate(sorted(places, key=lambda place: place.first_visit))}
        ends = [{number: index.get(to) for number, to in place.onward()} for place in index]
        return BelievedMap(
            kinds=tuple(place.kind for place in index),
            exits=tuple(tuple(map(ends[at].get, range(place.kind.exits))) for place, at in index.items()),
            here=index[notebook.here],
            tokens=tuple((token, index[place]) for token, place in marked.items()),
            doubted=tuple(at for place, at in index.items() if self._in_doubt(place)),
        )

    def _plan(self, dropping: bool) -> deque[int]:
        """The way to the next errand. It is empty if the errand is to try an exit of this room."""
        notebook, route_to = self._notebook, self._notebook.route_to
        if self.settled and route_to(self.settled.__contains__) is None:
            self.aim = "is a guess at the way back to a token"
            return deque()
        marked_since = {notebook.place_of(stay): stay.dropped for stay in notebook.lying.values()}
        if dropping:
            marked_since[notebook.here] = notebook.turn
        tests = [(marked, since) for marked, since in marked_since.items() if self._in_doubt(marked)]
        fringe = self._fringe() if tests else set()
        if tests and (
            route := route_to(lambda to: to in fringe and any(self._may_be(to, *t) for t in tests))
        ):
            self.aim = "leads towards a place that may be the one with a token"
            return route
        self.settled.update(marked for marked, _ in tests if route_to({marked}.__contains__) is not None)
        if (route := route_to(self._in_doubt)) is not None:
            if len(notebook.held) > dropping or notebook.here in marked_since:
                self.aim = "leads towards a place in doubt, to mark it"
                return route
            if route := route_to(marked_since.__contains__):
                self.aim = "leads towards a token that is needed elsewhere"
                return route
        route = route_to(lambda place: bool(place.untried()))
        self.proven = route is None
        self.aim = "leads towards an untried exit" if route else "is untried"
        if self.proven:
            self.aim = "is as good as any, since the map is proven"
        return route or deque()

    def _fringe(self) -> set[Place]:
        """The settled places and those one exit beyond. The rest fold into them as these are merged."""
        return self.settled | {to for place in self.settled for _, to in place.onward()}

    def _in_doubt(self, place: Place) -> bool:
        return place.kind is RoomKind.ORDINARY and place not in self.settled

    def _may_be(self, place: Place, marked: Place, since: int) -> bool:
        return place is not marked and place.last_visit < since and not self._differ(place, marked, FORESIGHT)

    def _differ(self, one: Place, other: Place, depth: int) -> bool:
        """Whether the same few exits lead from two places to rooms that are known to differ."""
        if one is other:
            return False
        if one.kind != other.kind or (one in self.settled and other in self.settled):
            return True
        return depth > 0 and any(
            self._differ(to, other.exits[number].latest, depth - 1)
            for number, to in one.onward()
            if number in other.exits
        )
