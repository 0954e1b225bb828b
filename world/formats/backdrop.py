"""What differs from the paper but was not drawn on it: its ruling, and shadows."""

import numpy as np

from world.core.arrays import Bools
from world.core.errors import UserError
from world.formats import masks
from world.formats.ink import CLEAR_CONTRAST, Ink
from world.formats.options import CONTRAST

_FEWEST_SQUARES = 16
_PALE = 0.7  # at most, as a share of the boldest ink's contrast


def without_ruling(ink: Ink) -> Ink:
    """Leave out the pale lines of squared or lined paper, which run on past the drawing.

    Such lines that stay within the drawing could be tiles or the walls of cells, and are refused.
    """
    if not _is_ruled(ink.mask):
        return ink
    strongest = int(ink.contrast.max())
    bold = ink.mask & (ink.contrast >= _PALE * strongest)
    pale = ink.mask & ~bold
    if _is_ruled(bold):
        return ink
    if masks.typical_width(pale) > max(3, 0.01 * max(pale.shape)):
        return ink
    beyond = pale.copy()
    beyond[masks.box_of(bold)] = False
    runs_on = np.count_nonzero(beyond) > 0.1 * np.count_nonzero(pale)
    ruling = ink.contrast[beyond if runs_on else pale]
    above = min(int(np.quantile(ruling, 0.99)) + CLEAR_CONTRAST, int(_PALE * strongest) + 1)
    if not runs_on:
        raise tint_error("its pale, regular lines could be a grid on the floor or walls", above, ink)
    return ink._replace(mask=ink.mask & (ink.contrast >= above), threshold=above)


def _is_ruled(lines: Bools) -> bool:
    """Whether lines cut much of the paper into many closed pieces of one size."""
    _, areas = masks.labelled(masks.shrunk(~lines)[0])
    if len(areas) <= _FEWEST_SQUARES:
        return False
    pieces = areas[areas < areas.sum() / _FEWEST_SQUARES]
    if pieces.sum() < 0.4 * areas.sum():
        return False
    typical = np.quantile(pieces, 0.5, weights=pieces, method="inverted_cdf")
    alike = pieces[abs(pieces - typical) <= 0.3 * typical]
    return bool(len(alike) >= _FEWEST_SQUARES and alike.sum() >= 0.3 * areas.sum())


def check_shadows(ink: Ink) -> None:
    """Refuse a photograph with a broad, pale patch that fades into the paper, as no drawn shape does."""
    from scipy import ndimage  # slow to import

    if not ink.rough:
        return
    mask, stride = masks.shrunk(ink.contrast >= ink.threshold)
    contrast, strongest = ink.contrast[::stride, ::stride], int(ink.contrast.max())
    side = max(8, max(mask.shape) // 40)
    pale = mask & (contrast < _PALE * strongest)
    patch = ndimage.grey_opening(pale.view(np.uint8), (side, side)).view(bool)
    if patch.mean() < 0.02:
        return
    depths = masks.distances_to(~mask)
    border, within = (contrast[patch & (abs(depths - depth) <= 1)] for depth in (2, side))
    if border.size and within.size and np.median(border) < min(2 * ink.threshold, 0.7 * np.median(within)):
        above = min(int(np.quantile(contrast[patch], 0.99)) + CLEAR_CONTRAST, strongest)
        raise tint_error("its soft, dark areas could be shadows or obstacles", above, ink)


def tint_error(cause: str, above: int, ink: Ink) -> UserError:
    """The refusal of marks that are paler than a contrast of `above`."""
    return UserError(
        f"the image is ambiguous: {cause}; use --set {CONTRAST.key}={above} to make them floor, "
        f"or {CONTRAST.key}={ink.threshold} to make them wall"
    )
