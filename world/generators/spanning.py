"""Random spanning trees of a lattice. This imports no terrain, so a game's rules may use it."""

import numpy as np

_Cell = tuple[int, int]

_SHARE_OF_EXTRA_LINKS = 0.2


def spanning_tree(random: np.random.Generator, rows: int, columns: int) -> list[tuple[_Cell, _Cell]]:
    """Pairs of neighbouring (row, column) cells, by randomised depth-first search, which makes long paths."""
    picks = random.random(rows * columns)
    path, visited = [(0, 0)], {(0, 0)}
    links: list[tuple[_Cell, _Cell]] = []
    while path:
        row, column = here = path[-1]
        around = [(row + 1, column), (row - 1, column), (row, column + 1), (row, column - 1)]
        unvisited = [
            (r, c) for r, c in around if 0 <= r < rows and 0 <= c < columns and (r, c) not in visited
        ]
        if not unvisited:
            path.pop()
            continue
        there = unvisited[int(picks[len(links)] * len(unvisited))]
        visited.add(there)
        path.append(there)
        links.append((here, there))
    return links


def links_with_loops(random: np.random.Generator, rows: int, columns: int) -> list[tuple[_Cell, _Cell]]:
    """A spanning tree and some random links between rows, which make loops. A link may occur twice."""
    links = spanning_tree(random, rows, columns)
    extras = np.argwhere(random.random((rows - 1, columns)) < _SHARE_OF_EXTRA_LINKS).tolist()
    return links + [((row, column), (row + 1, column)) for row, column in extras]
