"""Morphology and measurements on boolean images."""

import numpy as np
import shapely
from numpy.typing import NDArray

from world.core.arrays import Bools, Bytes, Floats, Ints
from world.geometry.grid import straight_runs

Labels = NDArray[np.int32]
Box = tuple[slice, slice]

_MEASURED_SIDE = 1024


def bounding_box(mask: Bools) -> Box:
    """The rows and columns that hold all of a mask, or the whole array if the mask is empty."""
    rows, columns = np.asarray(mask.any(axis=1)), np.asarray(mask.any(axis=0))
    return (
        slice(int(rows.argmax()), len(rows) - int(rows[::-1].argmax())),
        slice(int(columns.argmax()), len(columns) - int(columns[::-1].argmax())),
    )


def downsampled(mask: Bools) -> tuple[Bools, int]:
    """The mask at a size that is quick to measure, and the side of its blocks in pixels.

    A block is set only if all its pixels are.
    """
    stride = -(-max(mask.shape) // _MEASURED_SIDE)
    for _ in range(2):
        blocks = mask[::stride].copy()
        for offset in range(1, stride):
            rows = mask[offset::stride]
            blocks[: len(rows)] &= rows
        mask = blocks.T
    return mask, stride


def labelled(mask: Bools, diagonals: bool = False) -> tuple[Labels, Ints]:
    """The connected components, labelled from 1, and the area of each label. Label 0 is given the area 0."""
    from scipy import ndimage  # slow to import

    labels = np.zeros(mask.shape, np.int32)
    ndimage.label(mask, np.ones((3, 3)) if diagonals else None, output=labels)
    areas = np.zeros(labels.max() + 1, np.int64)
    for band in np.array_split(labels, 1 + labels.size // 4_000_000):  # counting copies to 64 bits
        areas += np.bincount(band[band > 0], minlength=len(areas))
    return labels, areas


def largest_component(mask: Bools, diagonals: bool = False) -> Bools:
    labels, areas = labelled(mask, diagonals)
    return mask & np.equal(labels, areas.argmax())


def border_of(array: NDArray[np.generic]) -> Ints:
    """The values along the four sides of an array."""
    return np.concatenate([array[0], array[-1], array[:, 0], array[:, -1]]).astype(np.int64)


def touching_border(mask: Bools) -> Bools:
    """The connected components that touch a side of the array."""
    labels, areas = labelled(mask)
    touches = np.zeros(len(areas), bool)
    touches[border_of(labels)] = True
    return mask & touches[labels]


def filled(mask: Bools) -> Bools:
    """The mask with its holes filled."""
    return ~touching_border(~mask)


def opened(mask: Bools, side: int) -> Bools:
    """The morphological opening: only those parts of the mask that hold a square of this side."""
    from scipy import ndimage  # slow to import

    return ndimage.grey_opening(mask.view(np.uint8), (side, side)).view(bool)


def convex_hull(mask: Bools) -> Bools:
    """The filled convex hull of a mask, which must not be empty."""
    from PIL import Image, ImageDraw

    hull = shapely.LineString(np.argwhere(boundary_of(mask))[:, ::-1].repeat(2, 0)).convex_hull.buffer(
        0.1, quad_segs=1
    )
    image = Image.new("1", mask.shape[::-1])
    ImageDraw.Draw(image).polygon(shapely.get_coordinates(hull).round().ravel().tolist(), fill=1)
    return np.asarray(image) > 0


def distances_to(mask: Bools) -> Floats:
    """The Euclidean distance from each pixel to the nearest one of the mask."""
    from scipy import ndimage  # slow to import

    return np.asarray(ndimage.distance_transform_edt(~mask), np.float64)


def boundary_of(mask: Bools) -> Bools:
    """The pixels of a mask that share a side with one outside it."""
    return mask & (neighbour_counts(mask) < 4)


def neighbour_counts(mask: Bools) -> Bytes:
    """For each pixel, how many of the four beside it are set."""
    padded = np.pad(mask, 1).view(np.uint8)
    return padded[2:, 1:-1] + padded[:-2, 1:-1] + padded[1:-1, 2:] + padded[1:-1, :-2]


def perimeter(mask: Bools) -> int:
    """The number of pixel sides between the mask and what is outside it."""
    padded = np.pad(mask, 1)
    return int(
        np.count_nonzero(padded[1:] != padded[:-1]) + np.count_nonzero(padded[:, 1:] != padded[:, :-1])
    )


def is_rectilinear(mask: Bools, share: float = 0.6) -> bool:
    """Whether this share of the outline runs in long horizontal or vertical lines, as a building's does."""
    mask = np.pad(~downsampled(~mask[bounding_box(mask)])[0], 1)
    ends = np.concatenate([straight_runs(side[1:] != side[:-1]) for side in (mask, mask.T)])
    lengths = ends[:, 1, 0] - ends[:, 0, 0]
    return bool(lengths[lengths >= max(4, 0.02 * max(mask.shape))].sum() >= share * lengths.sum())


def typical_width(mask: Bools) -> float:
    """The typical width of the mask's shapes in pixels: a weighted median along their medial axis.

    Each point of the axis counts by the area round it, so that specks and slivers count for little.
    """
    from scipy import ndimage  # slow to import

    mask = mask[bounding_box(mask)]
    blocks, stride = downsampled(mask)
    if stride > 1 and np.count_nonzero(blocks) * stride**2 < np.count_nonzero(mask) / 2:
        return 2 * np.count_nonzero(mask) / perimeter(mask)  # too fine for blocks, so taken as one long strip
    to_edge = distances_to(~np.pad(blocks, 1))
    midway = (to_edge > 0) & (to_edge == ndimage.maximum_filter(to_edge, 3))
    if not midway.any():
        return 1.0
    half_widths = to_edge[midway]
    half_width = float(np.quantile(half_widths, 0.5, weights=half_widths**2, method="inverted_cdf"))
    return stride * (2 * half_width - 1)
