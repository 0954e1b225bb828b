"""Export as a CSV table, with text escaped so that a spreadsheet does not run it."""

import csv
import math
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from scenes.export.clip import Clip
from scenes.export.columns import blocks
from world.core.files import escape_formula

_BLOCK_CELLS = 30_000


def write(clip: Clip, path: Path) -> None:
    with path.open("w", encoding="utf-8", newline="") as file:
        writer = csv.writer(file)
        for number, block in enumerate(blocks(clip, _BLOCK_CELLS)):
            if number == 0:
                writer.writerow(block)
            writer.writerows(zip(*map(_cells, block.values()), strict=True))


def _cells(column: NDArray[Any]) -> list[object]:
    if column.dtype == object:
        cells = {text: escape_formula(text) for text in set(column)}
        return [cells[text] for text in column]
    if column.dtype.kind == "f":
        return [None if math.isnan(number) else number for number in column.tolist()]
    return list(column.astype(np.int64).tolist())
