"""Validation of a parsed file's structure with pydantic, reported as one plain message."""

from typing import Any, Self

from pydantic import BaseModel, ConfigDict, ValidationError, model_validator

from world.core.errors import UserError, printable, unknown


class Schema(BaseModel):
    """The base of the models of a file's tables. Instances are immutable.

    NaN and infinity are refused, and so are unknown keys unless a subclass sets `extra`.
    """

    model_config = ConfigDict(frozen=True, allow_inf_nan=False, extra="forbid", defer_build=True)

    @model_validator(mode="before")
    @classmethod
    def _suggest_for_unknown_keys(cls, table: Any) -> Any:
        if isinstance(table, dict) and cls.model_config["extra"] == "forbid":
            keys = [field.alias or name for name, field in cls.model_fields.items()]
            for key in table:
                if key not in keys:
                    raise ValueError(str(unknown("key", key, keys)))
        return table

    @classmethod
    def parse(cls, table: object) -> Self:
        """The checked table, or a UserError naming the first wrong key. Items are counted from 1."""
        try:
            return cls.model_validate(table)
        except ValidationError as error:
            first = error.errors()[0]
            steps = (f", item {step + 1}" if isinstance(step, int) else f".{step}" for step in first["loc"])
            place = printable("".join(steps).lstrip("."))
            raise UserError(f"{place}: {_cause(first)}" if place else _cause(first)) from None


def _cause(finding: Any) -> str:
    """One of pydantic's errors, in plain words."""
    match finding["type"]:
        case "missing":
            return "is missing"
        case "value_error":
            return str(finding["ctx"]["error"])
        case "model_type" | "dict_type":
            return "should be a table of keys and values"
        case "tuple_type" | "list_type":
            nested = isinstance(finding["loc"][-1], int)
            return (
                "should be a list; a list of lists is written [[1, 2], [3, 4]]"
                if nested
                else "should be a list"
            )
    cause: str = finding["msg"].removeprefix("Input ").replace(" after validation", "")
    given = finding["input"]
    return f"{cause}, not {given!r:.40}" if isinstance(given, str | int | float) else cause
