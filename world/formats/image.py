"""Plain pictures as maps: dark is wall, light is floor, and what is transparent is unknown."""

import warnings
from collections.abc import Callable
from pathlib import Path

import numpy as np

from world.arrays import Bools, Bytes, Floats
from world.errors import UserError
from world.formats.sizing import MAX_SIDE, Scale, check_size
from world.grid import Cell, Grid
from world.terrain import Terrain

_FORMATS = ("PNG", "PPM", "BMP", "GIF", "JPEG", "TIFF")
_FINEST_SCALE = 0.05
_MEASURED_SIDE = 1024
_SLAM_UNKNOWN = 205


def read(path: Path, scale: Scale) -> Terrain:
    def classify(grey: Floats) -> Bytes:
        kinds = [grey < 128, grey == _SLAM_UNKNOWN]
        return np.select(kinds, [Cell.OCCUPIED, Cell.UNKNOWN], Cell.FREE).astype(np.uint8)

    cells = read_cells(path, classify)
    resolution = scale.chosen or max(
        _FINEST_SCALE, scale.for_passages(_passage_width(cells == Cell.FREE.value))
    )
    return Terrain(Grid(cells, resolution))


def read_cells(path: Path, classify: Callable[[Floats], Bytes]) -> Bytes:
    """An image as cells, bottom row first. `classify` gives the Cell for greys from 0 to 255."""
    from PIL import Image, UnidentifiedImageError

    try:
        with warnings.catch_warnings(action="ignore"), Image.open(path, formats=_FORMATS) as image:
            check_size(*image.size)
            if image.mode.startswith("I"):  # 16 bits a pixel
                cells = classify(np.arange(65536) / 257)[np.asarray(image).clip(0, 65535)]
            elif image.mode == "L" and not image.has_transparency_data:
                cells = classify(np.arange(256.0))[np.asarray(image)]
            else:
                pixels = np.asarray(image.convert("RGBA"))
                cells = classify(np.arange(766) / 3)[pixels[..., :3].sum(axis=2, dtype=np.uint16)]
                cells[pixels[..., 3] < 255] = Cell.UNKNOWN
    except Image.DecompressionBombError:
        raise UserError(f"the image is larger than the limit of {MAX_SIDE:,} pixels a side") from None
    except UnidentifiedImageError:
        raise UserError("not a PNG, PGM, BMP, GIF, JPEG or TIFF image") from None
    except (OSError, ValueError, SyntaxError) as error:  # Pillow raises all three for damaged files
        raise UserError(f"cannot be read ({getattr(error, 'strerror', None) or error})") from None
    return np.ascontiguousarray(cells[::-1])


def _passage_width(free: Bools) -> float:
    """The typical width of the open space, in pixels: a median along the lines midway between walls.

    Each point there counts by the area round it, so that specks and slivers count for little.
    """
    from scipy import ndimage  # slow to import

    stride = 1 + max(free.shape) // _MEASURED_SIDE
    to_wall = np.asarray(ndimage.distance_transform_edt(np.pad(free[::stride, ::stride], 1)))
    midway = (to_wall > 0) & (to_wall == ndimage.maximum_filter(to_wall, 3))
    if not midway.any():
        return 1.0
    half_widths = to_wall[midway]
    half_width = float(np.quantile(half_widths, 0.5, weights=half_widths**2, method="inverted_cdf"))
    return int(stride) * (2 * half_width - 1)
