"""Joining the cells of a lattice."""

import numpy as np

Place = tuple[int, int]

_SHARE_OF_EXTRA_LINKS = 0.2


def spanning_tree(random: np.random.Generator, rows: int, columns: int) -> list[tuple[Place, Place]]:
    """Pairs of neighbouring (row, column) cells, from a depth-first walk, which makes winding ways."""
    picks = random.random(rows * columns)
    path, visited = [(0, 0)], {(0, 0)}
    links: list[tuple[Place, Place]] = []
    while path:
        row, column = here = path[-1]
        around = [(row + 1, column), (row - 1, column), (row, column + 1), (row, column - 1)]
        fresh = [(r, c) for r, c in around if 0 <= r < rows and 0 <= c < columns and (r, c) not in visited]
        if not fresh:
            path.pop()
            continue
        there = fresh[int(picks[len(links)] * len(fresh))]
        visited.add(there)
        path.append(there)
        links.append((here, there))
    return links


def links_with_loops(random: np.random.Generator, rows: int, columns: int) -> list[tuple[Place, Place]]:
    """A spanning tree and a few more links."""
    links = spanning_tree(random, rows, columns)
    extras = np.argwhere(random.random((rows - 1, columns)) < _SHARE_OF_EXTRA_LINKS).tolist()
    return links + [((row, column), (row + 1, column)) for row, column in extras]
