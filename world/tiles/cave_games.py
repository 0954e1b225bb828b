"""The tile games with dangers: what each tells its player, and how its boards are drawn."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING

import numpy as np

from world.arrays import Bools
from world.errors import UserError
from world.parameters import Parameter, Settings, Value
from world.streams import stream
from world.tiles import board as plain
from world.tiles import cave_parameters as cave
from world.tiles.board import Board, Place, WumpusWorld
from world.tiles.game import TileGame
from world.tiles.moves import EAST, NORTH, OFFSETS, Costs
from world.tiles.rules import MAX_CAVE_SIDE, Room, Spread, TileRules

if TYPE_CHECKING:
    from world.tiles.floors import Floor

_MOST_DRAWS = 1000


@dataclass(frozen=True)
class CaveGame:
    about: str
    parameters: tuple[Parameter[Value], ...]
    _rules: Callable[[Settings], TileRules]

    def rules(self, settings: Settings) -> TileRules:
        """What the player of a generated board is told."""
        return self._rules(self._with_defaults(settings))

    def start(self, settings: Settings, seed: int, layout: "WumpusWorld | Floor | None" = None) -> TileGame:
        settings = self._with_defaults(settings)
        rules = self._rules(settings)
        if isinstance(layout, WumpusWorld):
            return _game_in(layout, rules)
        if rules.room is None:
            return TileGame(_draw_cave(rules, settings, seed, layout), rules)
        if layout is not None:
            raise UserError("this game takes only wumpus worlds as maps; `caves` takes any map")
        return TileGame(_draw_room(rules, rules.room, stream(seed, "world")), rules)

    def _with_defaults(self, settings: Settings) -> Settings:
        return Settings({own.key: settings[own] for own in self.parameters})


def _quest(settings: Settings, heading: int, pits: Spread) -> TileRules:
    return TileRules(
        replace(Costs.of(settings), item_reward=0.0, home_reward=settings[cave.GOLD_REWARD]),
        heading,
        Room(cave.sides(settings, cave.WIDTH), cave.sides(settings, cave.HEIGHT)),
        pits=pits,
        enemies=Spread(count=settings[cave.ENEMY_COUNT]),
        items=Spread(count=1),
        quest=True,
        dead_stink=True,
    )


def _wumpus_rules(settings: Settings) -> TileRules:
    rules = _quest(settings, EAST, Spread(settings[cave.PITS]))
    return replace(rules, arrows=settings[cave.ARROWS], arrow_range=settings[cave.RANGE])


def _board_rules(settings: Settings) -> TileRules:
    rules = _quest(settings, NORTH, Spread(count=settings[cave.PIT_COUNT]))
    return replace(rules, safe=(OFFSETS[NORTH],), solvable=True, glimmer=True)


def _caves_rules(settings: Settings) -> TileRules:
    return TileRules(
        Costs.of(settings),
        walls=settings[plain.WALLS],
        pits=Spread(settings[cave.PITS]),
        enemies=Spread(settings[cave.ENEMIES]),
        items=Spread(settings[plain.ITEMS] * (1 - settings[plain.WALLS])),
        safe=OFFSETS,
        arrows=settings[cave.ARROWS],
        arrow_range=settings[cave.RANGE],
    )


def _draw_room(rules: TileRules, room: Room, random: np.random.Generator) -> Board:
    """A promise that the gold can be reached is kept by drawing everything again until it holds."""
    for _ in range(_MOST_DRAWS):
        shape = _pick(room.heights, random), _pick(room.widths, random)
        home = _marked(shape, [(0, 0)])
        risky = ~(home | _marked(shape, rules.safe))
        pits, enemies = _scatter(rules.pits, risky, random), _scatter(rules.enemies, risky, random)
        items = _scatter(rules.items, ~home, random)
        board = Board(np.zeros(shape, bool), items, home, (0, 0), pits, enemies, rules.heading)
        if not rules.solvable or _is_solvable(board):
            return board
    raise UserError("the gold can hardly ever be reached; use fewer dangers or a larger board")


def _draw_cave(rules: TileRules, settings: Settings, seed: int, floor: "Floor | None") -> Board:
    """The plain game's board, with dangers. In a generated one they replace walls, which so tell nothing."""
    random = stream(seed, "dangers")
    if floor is None:
        shape = [_pick(cave.sides(settings, side), random) for side in (cave.HEIGHT, cave.WIDTH)]
        size = {plain.HEIGHT.key: shape[0] + 2, plain.WIDTH.key: shape[1] + 2}
        board, risky = plain.generate_board(settings | size, seed), np.pad(np.ones(shape, bool), 1)
    elif max(floor[0].shape) > MAX_CAVE_SIDE:
        raise UserError(f"the map is too large for a cave; the limit is {MAX_CAVE_SIDE:,} tiles a side")
    else:
        board, risky = plain.board_on(floor[0], settings, seed, floor[1]), floor[0].copy()
    (row, column), start = board.start, _marked(risky.shape, [board.start])
    risky &= ~(start | _marked(risky.shape, [(row + up, column + across) for up, across in rules.safe]))
    pits, enemies = _scatter(rules.pits, risky, random), _scatter(rules.enemies, risky, random)
    walls = board.walls & ~(pits | enemies)
    return replace(board, walls=walls, homes=board.homes | start, pits=pits, enemies=enemies)


def _game_in(world: WumpusWorld, rules: TileRules) -> TileGame:
    """A file may break the game's promises, and the player is told only those that it keeps."""
    shape = world.height, world.width
    gold, wumpus, home = (_marked(shape, [place]) for place in (world.gold, world.wumpus, (0, 0)))
    board = Board(
        np.zeros(shape, bool), gold, home, (0, 0), _marked(shape, world.pits), wumpus, rules.heading
    )
    room = rules.room
    if room and not (world.width in room.widths and world.height in room.heights):
        room = Room.sized(world.width, world.height)
    told = replace(
        rules,
        room=room,
        pits=_allowing(rules.pits, len(world.pits)),
        enemies=_allowing(rules.enemies, 1),
        safe=tuple(place for place in rules.safe if place != world.wumpus and place not in world.pits),
        solvable=rules.solvable and _is_solvable(board),
    )
    return TileGame(board, told)


def _allowing(spread: Spread, count: int) -> Spread:
    if spread.count is not None:
        return Spread(count=count)
    return spread if 0 < spread.chance < 1 else Spread(cave.PITS.default)


def _pick(lengths: range, random: np.random.Generator) -> int:
    return lengths[0] if len(lengths) == 1 else lengths[random.integers(len(lengths))]


def _scatter(spread: Spread, allowed: Bools, random: np.random.Generator) -> Bools:
    draws = random.random(allowed.shape)
    if spread.count is None:
        return allowed & (draws < spread.chance)
    places = draws[allowed]
    if spread.count > len(places):
        raise UserError(f"{spread.count} pits or wumpuses do not fit on the {len(places)} tiles open to them")
    places.sort()
    return allowed & (draws <= (places[spread.count - 1] if spread.count else -1))


def _marked(shape: tuple[int, ...], places: Iterable[Place]) -> Bools:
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
