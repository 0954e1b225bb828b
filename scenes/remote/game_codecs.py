"""Each game's rules and percepts as JSON: how the server writes them, and how a client reads them back."""

from collections.abc import Callable
from dataclasses import asdict
from functools import lru_cache
from typing import Annotated, Any, NamedTuple

from pydantic import Field
from pydantic_core import from_json

from scenes.remote.connection import Fields
from scenes.remote.overlay_codec import WireSchema
from world.beliefs.model import Model
from world.core.errors import UserError
from world.formats.models_json import document_text, model_in
from world.tiles.moves import Costs, TilePercept
from world.tiles.rules import MAX_CAVE_SIDE, MAX_ROOM_SIDE, PlacementPrior, Room, TileRules
from world.twisty.maze import MAX_TURNS
from world.twisty.moves import MAX_TOKENS, RoomKind, TwistyPercept, TwistyRules


class GameCodec(NamedTuple):
    write_rules: Callable[[Any], Fields]
    read_rules: Callable[[Fields], Any]
    write_percept: Callable[[Any], object]
    read_percept: Callable[[Any, object], Any]
    """Takes the rules too."""


_Side = Annotated[int, Field(ge=1, le=MAX_ROOM_SIDE)]
_Offset = Annotated[int, Field(ge=-MAX_CAVE_SIDE, le=MAX_CAVE_SIDE)]
_Chance = Annotated[float, Field(ge=0, le=1)]


class _Room(WireSchema):
    widths: tuple[_Side, _Side]
    heights: tuple[_Side, _Side]

    def room(self) -> Room:
        return Room(*(range(least, most + 1) for least, most in (self.widths, self.heights)))


class _Spread(WireSchema):
    chance: _Chance
    count: int | None = Field(ge=0, le=MAX_ROOM_SIDE**2)


class _TileRules(WireSchema):
    costs: Costs
    heading: int = Field(ge=0, le=3)
    room: _Room | None
    walls: _Chance
    pits: _Spread
    enemies: _Spread
    items: _Spread
    safe: tuple[tuple[_Offset, _Offset], ...] = Field(max_length=100)
    quest: bool
    solvable: bool
    glimmer: bool
    arrows: int = Field(ge=0, le=1_000_000)
    arrow_range: int = Field(ge=0, le=MAX_CAVE_SIDE)
    dead_stink: bool


def _write_tile_rules(rules: TileRules) -> Fields:
    room = rules.room and {name: (sides[0], sides[-1]) for name, sides in rules.room._asdict().items()}
    return asdict(rules) | {"room": room}


def _read_tile_rules(fields: Fields) -> TileRules:
    given = _TileRules.parse(fields)
    told: Fields = dict(given) | {"room": given.room.room() if given.room else None}
    told |= {name: PlacementPrior(**dict(told[name])) for name in ("pits", "enemies", "items")}
    return TileRules(**told)


def _read_tile_percept(rules: TileRules, given: Any) -> TilePercept:
    try:
        return TilePercept._make([given[sign] is True for sign in TilePercept._fields])
    except (TypeError, KeyError):
        raise UserError(f"should have the switches {', '.join(TilePercept._fields)}") from None


class _TwistyRules(WireSchema):
    turns: int = Field(ge=0, le=MAX_TURNS)
    tokens: int = Field(ge=0, le=MAX_TOKENS)


_TWISTY_PERCEPTS = {
    (room, token): TwistyPercept(room, token) for room in RoomKind for token in (None, *range(MAX_TOKENS))
}


def _read_twisty_percept(rules: TwistyRules, given: Any) -> TwistyPercept:
    try:
        return _TWISTY_PERCEPTS[given["room"], given["token"]]
    except (TypeError, KeyError):
        raise UserError("should have a kind of room, and a token or null") from None


@lru_cache(maxsize=1)
def _write_model(model: Model) -> Fields:
    return {"model": from_json(document_text(model))["model"]}


def _read_visible(model: Model, given: object) -> int:
    if not (isinstance(given, int) and 0 <= given < len(model.visible) and model.legal[given]):
        raise UserError("should be the number of a visible state that has legal actions")
    return given


_TILES = GameCodec(_write_tile_rules, _read_tile_rules, TilePercept._asdict, _read_tile_percept)

GAME_CODECS = {
    **dict.fromkeys(("tiles", "wumpus", "caves", "board"), _TILES),
    "twisty": GameCodec(
        asdict,
        lambda fields: TwistyRules(**dict(_TwistyRules.parse(fields))),
        TwistyPercept._asdict,
        _read_twisty_percept,
    ),
    "hunt": GameCodec(
        _write_model, lambda fields: model_in({"model": fields.get("model")}), int, _read_visible
    ),
}
