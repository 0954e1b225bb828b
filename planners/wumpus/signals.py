"""The signals of a real board, as a person types and reads them."""

import re

from world.errors import UserError, unknown
from world.tiles.moves import TilePercept

CODES = {"breeze": 1, "stench": 2, "glimmer": 4, "gold": 8}

_WORDS = CODES | {"b": 1, "s": 2, "nothing": 0, "none": 0}
_FILLERS = ("and", "a", "got", "the")


def parse_signal(line: str) -> int:
    """Words, numbers or both, such as `breeze and stench`, `1+2` or `3`, as one sum."""
    words = [word for word in re.split(r"[\s,;+&\"']+", line.lower()) if word and word not in _FILLERS]
    if not words:
        raise UserError(f"{line!r:.40} names no signal")
    total = 0
    for word in words:
        if re.fullmatch(r"[-.0-9]+", word):
            if not (re.fullmatch(r"[0-9]{1,2}", word) and int(word) < 16):
                raise UserError(f"a sum of signals is a whole number from 0 to 15, not {word:.20}")
            code = int(word)
        elif word in _WORDS:
            code = _WORDS[word]
        else:
            raise unknown("signal", word[:20], [*CODES, "nothing", "undo", "quit"])
        if total & code:
            raise UserError(f"{in_words(total & code)} is given twice")
        total |= code
    return total


def in_words(signal: int) -> str:
    return " and ".join(name for name, code in CODES.items() if signal & code) or "nothing"


def as_percept(signal: int, home: bool) -> TilePercept:
    breeze, stench, glimmer, gold = (bool(signal & code) for code in CODES.values())
    return TilePercept(item=gold, home=home, breeze=breeze, stench=stench, glimmer=glimmer)
