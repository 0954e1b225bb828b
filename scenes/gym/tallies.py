"""Reading and restarting measures for a whole population. Only this module knows what they keep."""

import numpy as np

from scenes.measures import Measure
from scenes.measures import wall_followed as walls
from scenes.measures.coverage import Coverage
from scenes.measures.wall_followed import WallFollowed
from world.arrays import Floats, Ints


def metres_followed(measure: Measure) -> Floats:
    """By animat."""
    assert isinstance(measure, WallFollowed)
    return measure._squares.astype(np.float64) * walls._SQUARE


def area_swept(measure: Measure) -> Floats:
    """In square metres, by run."""
    assert isinstance(measure, Coverage)
    lattices = measure._lattices
    return np.array(
        [np.count_nonzero(swept) * lattices[run].step ** 2 for run, swept in measure._swept.items()]
    )


def adopt(measure: Measure, runs: list[int], rows: Ints, fresh: Measure) -> None:
    """Start again in these runs, whose bodies have these rows. `fresh` was made for the new runs alone."""
    if isinstance(measure, WallFollowed) and isinstance(fresh, WallFollowed):
        _adopt_sheets(measure, rows[: len(fresh._squares)], fresh)
        return
    if isinstance(measure, Coverage) and isinstance(fresh, Coverage):
        for number, run in enumerate(runs):
            measure._lattices[run], measure._swept[run] = fresh._lattices[number], fresh._swept[number]
            measure._floors.pop(run, None)
    for name, by_row in vars(fresh).items():
        if isinstance(by_row, np.ndarray):
            getattr(measure, name)[rows[: len(by_row)]] = by_row


def _adopt_sheets(measure: WallFollowed, rows: Ints, fresh: WallFollowed) -> None:
    """A new world may be larger than the old, so its sheet goes at the end. Old ones are dropped in bulk."""
    sheets = measure._sheets
    sheets[rows], measure._squares[rows] = fresh._sheets, 0
    sheets[rows, walls._FIRST_BIT] += 8 * len(measure._bits)
    measure._bits = np.concatenate([measure._bits, fresh._bits])
    sizes = sheets[:, walls._COLUMNS] * sheets[:, walls._ROWS]
    if 8 * len(measure._bits) > 2 * sizes.sum():
        firsts, owners, shared = np.unique(
            sheets[:, walls._FIRST_BIT], return_index=True, return_inverse=True
        )
        bits, sizes = np.unpackbits(measure._bits, bitorder="little"), sizes[owners]
        kept = [bits[first : first + size] for first, size in zip(firsts, sizes, strict=True)]
        measure._bits = np.packbits(np.concatenate(kept), bitorder="little")
        sheets[:, walls._FIRST_BIT] = (sizes.cumsum() - sizes)[shared]
