"""Rows of numbers, as they are typed or as a spreadsheet saves them."""

import re

_FIELD = re.compile(r'[^\s,;"]+')
_WHOLE = re.compile(r"[-+]?[0-9]{1,18}")
_DECIMAL = re.compile(r"[-+]?[0-9]{1,9}(?:\.[0-9]{0,18})?(?:[eE]\+?0?[0-9])?")


def fields_of(line: str) -> list[str]:
    return _FIELD.findall(line)


def whole_number(field: str) -> int | None:
    """Of `12`, `12.0` or `1.2E+01`. None for anything else."""
    if _WHOLE.fullmatch(field):
        return int(field)
    return int(float(field)) if _DECIMAL.fullmatch(field) and float(field).is_integer() else None
