"""Finding things in exported pictures."""

import av
import numpy as np
from scipy import ndimage

from animats.body import RADIUS
from scenes.picture import palette


def frames_of(path):
    with av.open(str(path)) as container:
        return [frame.to_ndarray(format="rgb24") for frame in container.decode(video=0)]


def like(picture, colour, tolerance=12):
    return (abs(picture[..., :3].astype(int) - colour[:3]) <= tolerance).all(axis=2)


def in_metres(marked, floor):
    """The marked pixels as points of a room that is 10 m wide and fills the box around `floor`."""
    labels, _ = ndimage.label(floor)
    rows, columns = np.nonzero(labels == np.bincount(labels[floor]).argmax())
    inside = np.zeros_like(marked)
    inside[rows.min() : rows.max(), columns.min() : columns.max()] = True
    y, x = np.nonzero(marked & inside)
    return np.column_stack([x - columns.min(), rows.max() - y]) * 10 / np.ptp(columns)


def body_in(picture):
    """The centre of a body that faces right, judged from its back, since its eyes hide its front."""
    body = ndimage.binary_opening(like(picture, palette.BODY, 25), np.ones((3, 3)))
    points = in_metres(body, like(picture, palette.FLOOR))
    return np.array([points[:, 0].min() + RADIUS.default, (points[:, 1].min() + points[:, 1].max()) / 2])
