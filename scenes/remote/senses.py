"""The rules and percepts of a free-form world as JSON, and back into the arrays that brains read."""

from typing import Annotated

import numpy as np
from pydantic import Field
from pydantic_core import SchemaValidator, ValidationError, core_schema

from animats import whiskers
from animats.custom.percepts import body_of
from scenes.remote.link import Fields
from scenes.remote.marks import Coordinate, Part
from world.errors import UserError
from world.parameters import MAX_LIST_LENGTH, Settings
from world.percepts import Percept


def write_body_rules(settings: Settings, percept: Percept) -> Fields:
    angles, lengths = whiskers.layout(settings)
    x, y, radius = percept.goals[0].tolist()
    goal = (x, y, radius) if radius else None
    return {**body_of(settings)._asdict(), "angles": angles, "lengths": lengths, "goal": goal}


def write_senses(percept: Percept) -> list[Fields]:
    columns = percept.ranges.tolist(), percept.feels.tolist(), percept.bumped.tolist(), percept.poses.tolist()
    return [
        {"ranges": ranges, "feels": feels, "bumped": bumped, "x": x, "y": y, "heading": heading}
        for ranges, feels, bumped, (heading, x, y) in zip(*columns, strict=False)
    ]


class _Fan(Part, extra="ignore"):
    angles: list[Annotated[float, Field(ge=-4, le=4)]] = Field(min_length=1, max_length=MAX_LIST_LENGTH)
    goal: tuple[Coordinate, Coordinate, Annotated[Coordinate, Field(gt=0)]] | None


class SenseReader:
    """Compiled brains do not check their arrays, so nothing of another size or out of range gets in."""

    def __init__(self, rules: Fields, animats: int) -> None:
        fan = _Fan.parse(rules)
        shape = animats, len(fan.angles)
        self.percept = Percept(
            angles=np.tile(fan.angles, (animats, 1)),
            ranges=np.zeros(shape),
            feels=np.zeros(shape, bool),
            bumped=np.zeros(animats, bool),
            poses=np.zeros((animats, 3)),
            goals=np.tile(fan.goal or (0.0, 0.0, 0.0), (animats, 1)),
            cues=[],
        )
        self._check = _validator(*shape).validate_python

    def read(self, given: object) -> None:
        """Into `percept`."""
        try:
            rows = self._check(given)
        except ValidationError as error:
            first = error.errors()[0]
            raise UserError(": ".join([*map(str, first["loc"]), first["msg"]])) from None
        percept = self.percept
        for row, sensed in enumerate(rows):
            percept.ranges[row], percept.feels[row] = sensed["ranges"], sensed["feels"]
            percept.bumped[row] = sensed["bumped"]
            percept.poses[row] = sensed["heading"], sensed["x"], sensed["y"]


def _validator(animats: int, count: int) -> SchemaValidator:
    def exactly(length: int, item: core_schema.CoreSchema) -> core_schema.CoreSchema:
        return core_schema.list_schema(item, min_length=length, max_length=length, fail_fast=True)

    def between(low: float, high: float) -> core_schema.CoreSchema:
        return core_schema.float_schema(ge=low, le=high, allow_inf_nan=False)

    fields = {
        "ranges": exactly(count, between(-1, 2 * whiskers.LENGTH.high)),
        "feels": exactly(count, core_schema.bool_schema()),
        "bumped": core_schema.bool_schema(),
        "x": between(-1e6, 1e6),
        "y": between(-1e6, 1e6),
        "heading": between(-1e12, 1e12),
    }
    row = core_schema.typed_dict_schema({key: core_schema.typed_dict_field(fields[key]) for key in fields})
    return SchemaValidator(exactly(animats, row))
