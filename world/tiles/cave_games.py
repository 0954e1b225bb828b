"""The tile games with dangers: the rules of each, and how its boards are generated."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING

import numpy as np

from world.core.arrays import Bools
from world.core.errors import UserError
from world.core.rng import stream
from world.parameters import Parameter, Settings, Value
from world.tiles import board as plain
from world.tiles import cave_parameters as cave
from world.tiles.board import Board, Place, WumpusWorld
from world.tiles.game import TileGame
from world.tiles.moves import EAST, NORTH, OFFSETS, Costs
from world.tiles.rules import MAX_CAVE_SIDE, PlacementPrior, Room, TileRules

if TYPE_CHECKING:
    from world.tiles.floors import Floor

_MAX_DRAWS = 1000


@dataclass(frozen=True)
class CaveGame:
    """A variant of the tile game with dangers: its description, its parameters, and how it starts."""

    about: str
    parameters: tuple[Parameter[Value], ...]
    _rules: Callable[[Settings], TileRules]

    def rules(self, settings: Settings) -> TileRules:
        """The rules that a planner is told on a generated board."""
        return self._rules(self._with_defaults(settings))

    def start(self, settings: Settings, seed: int, layout: "WumpusWorld | Floor | None" = None) -> TileGame:
        """A new game on a generated board, or on a layout from a file."""
        settings = self._with_defaults(settings)
        rules = self._rules(settings)
        if isinstance(layout, WumpusWorld):
            return _game_from_file(layout, rules)
        if rules.room is None:
            return TileGame(_draw_cave(rules, settings, seed, layout), rules)
        if layout is not None:
            raise UserError("this game takes only wumpus worlds as maps; `caves` takes any map")
        return TileGame(_draw_room(rules, rules.room, stream(seed, "world")), rules)

    def _with_defaults(self, settings: Settings) -> Settings:
        return Settings({own.key: settings[own] for own in self.parameters})


def _gold_rules(settings: Settings, heading: int, pits: PlacementPrior) -> TileRules:
    return TileRules(
        replace(Costs.of(settings), item_reward=0.0, home_reward=settings[cave.GOLD_REWARD]),
        heading,
        Room(cave.sides(settings, cave.WIDTH), cave.sides(settings, cave.HEIGHT)),
        pits=pits,
        enemies=PlacementPrior(count=settings[cave.ENEMY_COUNT]),
        items=PlacementPrior(count=1),
        quest=True,
        dead_stink=True,
    )


def _wumpus_rules(settings: Settings) -> TileRules:
    rules = _gold_rules(settings, EAST, PlacementPrior(settings[cave.PITS]))
    return replace(rules, arrows=settings[cave.ARROWS], arrow_range=settings[cave.RANGE])


def _board_rules(settings: Settings) -> TileRules:
    rules = _gold_rules(settings, NORTH, PlacementPrior(count=settings[cave.PIT_COUNT]))
    return replace(rules, safe=(OFFSETS[NORTH],), solvable=True, glimmer=True)


def _caves_rules(settings: Settings) -> TileRules:
    return TileRules(
        Costs.of(settings),
        walls=settings[plain.WALLS],
        pits=PlacementPrior(settings[cave.PITS]),
        enemies=PlacementPrior(settings[cave.ENEMIES]),
        items=PlacementPrior(settings[plain.ITEMS] * (1 - settings[plain.WALLS])),
        safe=OFFSETS,
        arrows=settings[cave.ARROWS],
        arrow_range=settings[cave.RANGE],
    )


def _draw_room(rules: TileRules, room: Room, random: np.random.Generator) -> Board:
    """A random room. If the gold must be reachable, this uses rejection sampling."""
    for _ in range(_MAX_DRAWS):
        shape = _pick(room.heights, random), _pick(room.widths, random)
        home = _mask(shape, [(0, 0)])
        risky = ~(home | _mask(shape, rules.safe))
        pits, enemies = _scatter(rules.pits, risky, random), _scatter(rules.enemies, risky, random)
        items = _scatter(rules.items, ~home, random)
        board = Board(np.zeros(shape, bool), items, home, (0, 0), pits, enemies, rules.heading)
        if not rules.solvable or _is_solvable(board):
            return board
    raise UserError("the gold can hardly ever be reached; use fewer dangers or a larger board")


def _draw_cave(rules: TileRules, settings: Settings, seed: int, floor: "Floor | None") -> Board:
    """The plain game's board, with dangers added.

    In a generated cave a danger may replace a wall, so that walls say nothing about where dangers are.
    """
    random = stream(seed, "dangers")
    if floor is None:
        shape = [_pick(cave.sides(settings, side), random) for side in (cave.HEIGHT, cave.WIDTH)]
        size = {plain.HEIGHT.key: shape[0] + 2, plain.WIDTH.key: shape[1] + 2}
        board, risky = plain.generate_board(settings | size, seed), np.pad(np.ones(shape, bool), 1)
    elif max(floor[0].shape) > MAX_CAVE_SIDE:
        raise UserError(f"the map is too large for a cave; the limit is {MAX_CAVE_SIDE:,} tiles a side")
    else:
        board, risky = plain.board_on(floor[0], settings, seed, floor[1]), floor[0].copy()
    (row, column), start = board.start, _mask(risky.shape, [board.start])
    risky &= ~(start | _mask(risky.shape, [(row + up, column + across) for up, across in rules.safe]))
    pits, enemies = _scatter(rules.pits, risky, random), _scatter(rules.enemies, risky, random)
    walls = board.walls & ~(pits | enemies)
    return replace(board, walls=walls, homes=board.homes | start, pits=pits, enemies=enemies)


def _game_from_file(world: WumpusWorld, rules: TileRules) -> TileGame:
    """A game in a file's layout. The rules are weakened where the layout breaks them, so they stay true."""
    shape = world.height, world.width
    gold, wumpus, home = (_mask(shape, [place]) for place in (world.gold, world.wumpus, (0, 0)))
    board = Board(np.zeros(shape, bool), gold, home, (0, 0), _mask(shape, world.pits), wumpus, rules.heading)
    room = rules.room
    if room and not (world.width in room.widths and world.height in room.heights):
        room = Room.sized(world.width, world.height)
    told = replace(
        rules,
        room=room,
        pits=_prior_allowing(rules.pits, len(world.pits)),
        enemies=_prior_allowing(rules.enemies, 1),
        safe=tuple(place for place in rules.safe if place != world.wumpus and place not in world.pits),
        solvable=rules.solvable and _is_solvable(board),
    )
    return TileGame(board, told)


def _prior_allowing(prior: PlacementPrior, count: int) -> PlacementPrior:
    if prior.count is not None:
        return PlacementPrior(count=count)
    return prior if 0 < prior.chance < 1 else PlacementPrior(cave.PITS.default)


def _pick(lengths: range, random: np.random.Generator) -> int:
    return lengths[0] if len(lengths) == 1 else lengths[random.integers(len(lengths))]


def _scatter(prior: PlacementPrior, allowed: Bools, random: np.random.Generator) -> Bools:
    draws = random.random(allowed.shape)
    if prior.count is None:
        return allowed & (draws < prior.chance)
    places = draws[allowed]
    if prior.count > len(places):
        raise UserError(f"{prior.count} pits or wumpuses do not fit on the {len(places)} tiles open to them")
    places.sort()
    return allowed & (draws <= (places[prior.count - 1] if prior.count else -1))


def _mask(shape: tuple[int, ...], places: Iterable[Place]) -> Bools:
    marks = np.zeros(shape, bool)
    for row, column in places:
        if 0 <= row < shape[0] and 0 <= column < shape[1]:
            marks[row, column] = True
    return marks


def _is_solvable(board: Board) -> bool:
    from scipy import ndimage  # slow to import, and listing the parameters does not need it

    regions = np.zeros(board.walls.shape, np.int32)
    ndimage.label(~(board.pits | board.enemies), output=regions)
    return bool((regions[board.items] == regions[board.start]).all())


CAVE_GAMES = {
    "wumpus": CaveGame("Russell and Norvig's wumpus world", cave.OF_WUMPUS, _wumpus_rules),
    "caves": CaveGame("A large cave of unknown size, with pits and enemies", cave.OF_CAVES, _caves_rules),
    "board": CaveGame("The classroom robot's wumpus board", cave.OF_BOARD, _board_rules),
}
