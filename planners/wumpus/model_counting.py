"""Exact model counting for positive clauses, by DPLL with component decomposition and caching.

A clause is a set of tiles of which at least one holds an object. A model is a placement that satisfies all.
"""

from collections import Counter
from collections.abc import Iterable
from functools import lru_cache
from itertools import zip_longest
from typing import NamedTuple

from planners.wumpus.bitboard import TileSet, single_bits

ModelCounts = tuple[int, ...]
"""The number of models with no object, with one, with two, and so on."""


class Component(NamedTuple):
    """Clauses that are linked by shared tiles, and share none with other clauses."""

    tiles: TileSet
    clauses: list[TileSet]


def components(clauses: Iterable[TileSet]) -> list[Component]:
    """Split clauses into their connected components."""
    found: list[Component] = []
    for clause in clauses:
        tiles, linked, separate = clause, [clause], []
        for component in found:
            if component.tiles & clause:
                tiles |= component.tiles
                linked += component.clauses
            else:
                separate.append(component)
        found = [*separate, Component(tiles, linked)]
    return found


def count_models(component: Component) -> ModelCounts:
    """Count a component's models. Its tiles are renumbered, so that equal shapes share a cache entry."""
    numbers = {bit: 1 << number for number, bit in enumerate(single_bits(component.tiles))}
    clauses = frozenset(sum(numbers[bit] for bit in single_bits(clause)) for clause in component.clauses)
    return _count_models((1 << len(numbers)) - 1, clauses)


def convolve(first: ModelCounts, second: ModelCounts) -> ModelCounts:
    """The model counts of two independent sets of tiles together."""
    product = [0] * (len(first) + len(second) - 1)
    for placed, count in enumerate(first):
        for more, other_count in enumerate(second):
            product[placed + more] += count * other_count
    return tuple(product)


@lru_cache(maxsize=20_000)
def _count_models(tiles: TileSet, clauses: frozenset[TileSet]) -> ModelCounts:
    """Branch on the tile that is in most clauses, and count independent components separately."""
    if 0 in clauses:
        return (0,)
    split = components(clauses)
    if len(split) == 1 and split[0].tiles == tiles:
        bit = Counter(bit for clause in clauses for bit in single_bits(clause)).most_common(1)[0][0]
        empty = _count_models(tiles ^ bit, frozenset(clause & ~bit for clause in clauses))
        filled = _count_models(tiles ^ bit, frozenset(clause for clause in clauses if not clause & bit))
        return tuple(map(sum, zip_longest(empty, (0, *filled), fillvalue=0)))
    total: ModelCounts = (1,)
    for component in split:
        total = convolve(total, _count_models(component.tiles, frozenset(component.clauses)))
        tiles ^= component.tiles
    for _ in range(tiles.bit_count()):
        total = convolve(total, (1, 1))
    return total
