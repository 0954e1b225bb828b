"""The hunt: a POMDP about finding a hidden, moving prey in a house by the noise that it makes."""

from collections import defaultdict
from dataclasses import dataclass, field
from functools import cached_property, lru_cache

from world.beliefs.model import Model
from world.beliefs.modelling import Changes, Description, Effect, State, values_in
from world.core.errors import UserError
from world.core.rng import stream
from world.parameters import Parameter, Settings, Value

COLUMNS = Parameter("hunt.columns", 4, "Rooms across the house", "", 1, 10, live=False)
ROWS = Parameter("hunt.rows", 3, "Rooms up the house", "", 1, 8, live=False)
HOUSE = Parameter("hunt.house", 0, "Picks where the doors are", "", 0, 1_000_000, live=False)
NOISE = Parameter(
    "hunt.noise", 0.35, "The chance to miss a sound, and to misjudge one by a door", "", 0, 1, live=False
)
EARSHOT = Parameter("hunt.earshot", 2, "How far sounds and calls carry", "doors", 1, 10, live=False)
RESTLESSNESS = Parameter(
    "hunt.restlessness", 0.2, "The chance that the prey changes rooms in a turn", "", 0, 1, live=False
)
PARAMETERS: tuple[Parameter[Value], ...] = (COLUMNS, ROWS, HOUSE, NOISE, EARSHOT, RESTLESSNESS)

_MOVES = {"north": (0, 1), "east": (1, 0), "south": (0, -1), "west": (-1, 0)}
_ACTIONS = (*_MOVES, "listen", "call", "pounce")
_CUES = ("quiet", "faint", "loud")
_DISCOUNT = 0.98
_CATCH_REWARD = 50.0
_MISS_COST = 50.0
_CALL_COST = 3.0
_CALL_PULL = 0.4
_FLEE_CHANCE = 0.8
_NOISE_LEFT_WHEN_LISTENING = 0.25
_CLOSENESS_PER_DOOR = 0.8

# The layout for a hunter with a body, in body radii.
ROOM = 14
WALL = 1
PITCH = ROOM + WALL


def centre_of(room: int, columns: int) -> tuple[float, float]:
    """The x and y of a room's centre, in body radii."""
    row, column = divmod(room, columns)
    return WALL + column * PITCH + ROOM / 2, WALL + row * PITCH + ROOM / 2


@dataclass(frozen=True)
class Hunt:
    """A house and its prey's habits, from which `model` is built.

    Room `row * columns + column` has row 0 at the bottom. The hunter starts in room 0.
    """

    columns: int
    rows: int
    doors: tuple[tuple[int, int], ...]
    """Each pair of joined rooms once, the lower number first."""
    noise: float = field(repr=False)
    earshot: int = field(repr=False)
    restlessness: float = field(repr=False)

    @cached_property
    def model(self) -> Model:
        rooms = range(self.columns * self.rows)
        return Description(
            actions=_ACTIONS,
            visible={"room": rooms, "caught": ("no", "yes")},
            hidden={"prey": rooms},
            cues={"cue": _CUES},
            discount=_DISCOUNT,
            start={"room": 0, "caught": "no", "prey": rooms[1:]},
            step=self._step,
            sense=self._sense,
            legal=lambda seen, action: (
                action not in _MOVES or self._after(seen["room"], action) != seen["room"]
            ),
            ending=lambda seen: "goal" if seen["caught"] == "yes" else None,
        ).build()

    def room_of(self, visible: int) -> int:
        """The hunter's room."""
        return int(values_in(self.model.visible[visible])["room"])

    def cue_of(self, visible: int) -> str:
        """What the hunter senses in a visible state: "quiet", "faint", "loud" or "caught"."""
        return "caught" if visible in self.model.goals else values_in(self.model.visible[visible])["cue"]

    def prey_room(self, visible: int, hidden: int) -> int:
        return int(values_in(self.model.hidden[visible][hidden])["prey"])

    def target(self, room: int, action: int) -> int:
        """The room that the hunter is in after an action."""
        return self._after(room, _ACTIONS[action])

    def _after(self, room: int, action: str) -> int:
        across, up = _MOVES.get(action, (0, 0))
        beyond = room + up * self.columns + across
        in_house = 0 <= room % self.columns + across < self.columns
        return beyond if in_house and beyond in self._neighbours[room] else room

    @cached_property
    def _neighbours(self) -> dict[int, list[int]]:
        neighbours = defaultdict(list)
        for one, other in self.doors:
            neighbours[one].append(other)
            neighbours[other].append(one)
        return neighbours

    @cached_property
    def _distances(self) -> list[dict[int, int]]:
        """The fewest doors between any two rooms."""
        distances = [{room: 0} for room in range(self.columns * self.rows)]
        for found in distances:
            for room in (queue := list(found)):
                for neighbour in self._neighbours[room]:
                    if neighbour not in found:
                        found[neighbour] = found[room] + 1
                        queue.append(neighbour)
        return distances

    def _step(self, state: State, action: str) -> Effect:
        room, prey = self._after(state["room"], action), state["prey"]
        if action == "pounce" and prey == room:
            return Effect({"caught": "yes"}, _CATCH_REWARD)
        distances, exits = self._distances[room], self._neighbours[prey]
        leaving = max(self.restlessness, _FLEE_CHANCE if action in _MOVES and prey == room else 0)
        moves = {prey: 1 - leaving} | dict.fromkeys(exits, leaving / len(exits))
        if action == "call" and distances[prey] <= self.earshot:
            moves = {place: chance * (1 - _CALL_PULL) for place, chance in moves.items()}
            moves[min(moves, key=distances.__getitem__)] += _CALL_PULL
        # A turn costs more the further off the prey is, which guides a search too shallow to reach it.
        cost = 2 - _CLOSENESS_PER_DOOR ** distances[prey]
        cost += {"pounce": _MISS_COST, "call": _CALL_COST}.get(action, 0)
        return Effect({"room": room, "prey": moves}, -round(cost, 3))

    def _sense(self, state: State, action: str) -> Changes:
        if state["caught"] == "yes":
            return {}
        noise = self.noise * (_NOISE_LEFT_WHEN_LISTENING if action == "listen" else 1)
        distance = self._distances[state["room"]][state["prey"]]
        chances = dict.fromkeys(_CUES, 0.0) | {"quiet": noise}
        for error, chance in ((-1, noise / 2), (0, 1 - noise), (1, noise / 2)):
            apparent = distance + error
            cue = "loud" if apparent <= 0 else "faint" if apparent <= self.earshot else "quiet"
            chances[cue] += (1 - noise) * chance
        return {"cue": chances}


def hunt_of(settings: Settings) -> Hunt:
    """The hunt that the settings describe.

    It does not depend on a run's seed, so one table serves all runs.
    """
    return _hunt_of(tuple((parameter.key, settings[parameter]) for parameter in PARAMETERS))


@lru_cache(maxsize=8)
def _hunt_of(values: tuple[tuple[str, Value], ...]) -> Hunt:
    from world.generators.spanning import links_with_loops

    settings = Settings(dict(values))
    columns, rows = settings[COLUMNS], settings[ROWS]
    if columns * rows < 2:
        raise UserError(f"{COLUMNS.key}, {ROWS.key}: the house needs at least two rooms")
    links = links_with_loops(stream(settings[HOUSE], "house"), rows, columns)
    pairs = [[row * columns + column for row, column in link] for link in links]
    doors = tuple(sorted({(min(pair), max(pair)) for pair in pairs}))
    return Hunt(columns, rows, doors, settings[NOISE], settings[EARSHOT], settings[RESTLESSNESS])
