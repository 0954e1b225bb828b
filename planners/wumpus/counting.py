"""Counting the ways to place things so that each clause, a set of tiles, holds at least one."""

from collections import Counter
from collections.abc import Iterable
from functools import lru_cache
from itertools import zip_longest
from typing import NamedTuple

from planners.wumpus.sheet import Tiles, spots

Ways = tuple[int, ...]
"""The number of placements of no thing, of one thing, of two, and so on."""


class Part(NamedTuple):
    """Clauses that are linked by shared tiles, and share none with other clauses."""

    tiles: Tiles
    clauses: list[Tiles]


def parts(clauses: Iterable[Tiles]) -> list[Part]:
    found: list[Part] = []
    for clause in clauses:
        tiles, linked, apart = clause, [clause], []
        for part in found:
            if part.tiles & clause:
                tiles |= part.tiles
                linked += part.clauses
            else:
                apart.append(part)
        found = [*apart, Part(tiles, linked)]
    return found


def ways(part: Part) -> Ways:
    """The tiles are numbered afresh, so that parts of one shape share their work wherever they lie."""
    numbers = {spot: 1 << number for number, spot in enumerate(spots(part.tiles))}
    clauses = frozenset(sum(numbers[spot] for spot in spots(clause)) for clause in part.clauses)
    return _ways((1 << len(numbers)) - 1, clauses)


def combined(first: Ways, second: Ways) -> Ways:
    """For two independent sets of tiles together."""
    product = [0] * (len(first) + len(second) - 1)
    for things, count in enumerate(first):
        for more, other_count in enumerate(second):
            product[things + more] += count * other_count
    return tuple(product)


@lru_cache(maxsize=20_000)
def _ways(tiles: Tiles, clauses: frozenset[Tiles]) -> Ways:
    """Decide the tile that is in most clauses, and count the parts that are left on their own."""
    if 0 in clauses:
        return (0,)
    split = parts(clauses)
    if len(split) == 1 and split[0].tiles == tiles:
        spot = Counter(spot for clause in clauses for spot in spots(clause)).most_common(1)[0][0]
        empty = _ways(tiles ^ spot, frozenset(clause & ~spot for clause in clauses))
        filled = _ways(tiles ^ spot, frozenset(clause for clause in clauses if not clause & spot))
        return tuple(map(sum, zip_longest(empty, (0, *filled), fillvalue=0)))
    total: Ways = (1,)
    for part in split:
        total = combined(total, _ways(part.tiles, frozenset(part.clauses)))
        tiles ^= part.tiles
    for _ in range(tiles.bit_count()):
        total = combined(total, (1, 1))
    return total
