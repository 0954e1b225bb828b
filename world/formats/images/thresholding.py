"""Adaptive thresholding: separating the ink (what is drawn) from the paper (the background)."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from world.core.arrays import Bools, Bytes, Floats
from world.formats.images import masks

CLEAR_CONTRAST = 20
"""Colours this far apart, in red, green or blue, clearly differ."""

_SAMPLES_PER_SIDE = 256
_PATCHES_PER_SIDE = 32
_NOISE_SIGMAS = 4.5
_RIPPLE_SHARE = 0.3  # of a line's contrast
_RIPPLE_REACH = 7  # a JPEG block is 8 pixels wide
_DUST_AREA, _SMUDGE_AREA = 6, 48  # pixels
_MIN_DUST_SPECKS = 50


class Ink(NamedTuple):
    """The result of thresholding an image."""

    mask: Bools
    """Whether each pixel is ink."""
    contrast: Bytes
    """Each pixel's greatest difference from the paper, in any channel."""
    paper: Floats
    """The paper's median colour."""
    threshold: int
    """The contrast from which a pixel is ink."""
    has_noise: bool
    """Whether the image has noise, or ripples: the ringing that lossy compression leaves beside lines."""
    specks: int = 0
    """The number of small marks that were left out of `mask` as noise."""


def sampled(array: NDArray[np.generic]) -> Floats:
    """Some of an image's rows and columns, unevenly spaced so that no regular pattern can hide."""
    picks = []
    for side in array.shape[-2:]:
        steps = np.arange(min(side, _SAMPLES_PER_SIDE))
        picks.append(((steps + steps * 0.618 % 1) * side / len(steps)).astype(int))
    return array[..., picks[0][:, None], picks[1]].astype(np.float64)


def threshold_ink(colours: Bytes, paper: Floats, lossy: bool, threshold: int = 0) -> Ink:
    """Find the ink in an image, given roughly the paper's colour.

    A `threshold` other than 0 is applied as it is. Otherwise one is chosen from the image's noise, and
    ripples and smudges are removed.
    """
    shades, noise = _fit_paper(sampled(colours), paper)
    contrast = _contrast(colours, shades)
    paper = np.median(shades, axis=(1, 2))
    noisy = _NOISE_SIGMAS * noise > CLEAR_CONTRAST / 2
    if threshold:
        return Ink(contrast >= threshold, contrast, paper, threshold, lossy or noisy)
    faintest = min(CLEAR_CONTRAST, max(int(contrast.max()) // 2, 5))
    threshold = max(faintest, round(_NOISE_SIGMAS * noise))
    mask = contrast >= threshold
    if not (lossy or noisy):
        return Ink(mask, contrast, paper, threshold, False)
    if threshold > CLEAR_CONTRAST:  # a faint wall shows through noise once that is averaged
        blurred = np.stack([_blurred(channel) for channel in colours])
        shades, noise = _fit_paper(sampled(blurred), paper)
        mask |= _contrast(blurred, shades) >= max(CLEAR_CONTRAST, _NOISE_SIGMAS * noise)
        del blurred
    mask, specks = _without_ripples(mask, contrast, threshold)
    return Ink(mask, contrast, paper, threshold, True, specks)


def _fit_paper(samples: Floats, paper: Floats) -> tuple[Floats, float]:
    """The paper's colour in each patch of the image, and the standard deviation of its noise.

    This is region growing from the pixels near `paper`. It follows gradual shading, but crosses no edge.
    """
    from scipy import ndimage  # slow to import

    steps = abs(np.diff(samples, axis=2))
    steps = steps[steps < 64]
    tolerance = max(CLEAR_CONTRAST / 2, 5 * float(np.quantile(steps, 0.3)) if steps.size else 0)
    shades = paper.reshape(-1, 1, 1)
    errors = abs(samples - shades).max(axis=0)
    member = errors <= tolerance
    if np.count_nonzero(errors == 0) >= 0.8 * np.count_nonzero(member):
        return shades, 0.0
    shape = tuple(min(side, _PATCHES_PER_SIDE) for side in member.shape)
    rows, columns = (np.arange(side) * count // side for side, count in zip(member.shape, shape, strict=True))
    patch = rows[:, None] * shape[1] + columns
    for _ in range(2 * _PATCHES_PER_SIDE):
        weights = [None, *samples[:, member]]
        totals = [np.bincount(patch[member], each, patch.max() + 1) for each in weights]
        sums = np.array(totals, np.float64).reshape(-1, *shape)
        near, far = (ndimage.gaussian_filter(sums, (0, sigma, sigma)) for sigma in (1, _PATCHES_PER_SIDE / 4))
        sums = near + far / 1000
        shades = sums[1:] / sums[0]
        residuals = samples - shades.reshape(len(shades), -1)[:, patch]
        grown = abs(residuals).max(axis=0) <= tolerance
        if not grown.any() or np.count_nonzero(grown != member) <= member.size // 2000:
            break
        member = grown
    return shades, float(np.sqrt(np.square(residuals[:, member]).mean(axis=1)).max())


def _contrast(colours: Bytes, shades: Floats) -> Bytes:
    """Each pixel's greatest difference in any channel from the paper, interpolated between its patches."""
    from PIL import Image

    contrast = np.zeros(colours.shape[1:], np.uint8)
    for channel, patches in zip(colours, shades.round().astype(np.uint8), strict=True):
        paper = patches
        if patches.size > 1:
            paper = np.asarray(
                Image.fromarray(patches).resize(channel.shape[::-1], Image.Resampling.BILINEAR)
            )
        difference = np.maximum(channel, paper)
        difference -= np.minimum(channel, paper)
        np.maximum(contrast, difference, out=contrast)
    return contrast


def _blurred(channel: Bytes) -> Bytes:
    from PIL import Image, ImageFilter

    return np.asarray(Image.fromarray(channel).filter(ImageFilter.BoxBlur(1)))


def _max_filter(array: Bytes, reach: int) -> Bytes:
    """The largest value within `reach` rows and columns of each pixel."""
    array, done = array.copy(), 0
    while step := min(done + 1, reach - done):
        for view in (array, array.T):
            np.maximum(view[step:], view[:-step], out=view[step:])
            np.maximum(view[:-step], view[step:], out=view[:-step])
        done += step
    return array


def has_ripples(ink: Ink) -> bool:
    """Whether faint marks lie beside the lines, as in an image that was once a JPEG."""
    faint = (ink.contrast > 3) & ~ink.mask
    if np.count_nonzero(faint) < 0.01 * faint.size:
        return False
    beside = _max_filter(ink.mask.view(np.uint8), _RIPPLE_REACH) > _max_filter(ink.mask.view(np.uint8), 1)
    return bool(np.count_nonzero(faint & beside) > 0.1 * np.count_nonzero(beside))


def _without_ripples(mask: Bools, contrast: Bytes, threshold: int) -> tuple[Bools, int]:
    """The mask less ripples and small smudges, and the number of smudges.

    A ripple is a faint mark beside a strong line. A faint wall that meets a strong one is kept up to the
    joint.
    """
    ripples = (np.arange(256) * _RIPPLE_SHARE).astype(np.uint8)[_max_filter(contrast, _RIPPLE_REACH)]
    labels, areas = masks.labelled(mask & ((contrast >= ripples) | (ripples < threshold)), diagonals=True)
    real = areas > _SMUDGE_AREA
    real[labels[contrast > max(2 * threshold, contrast.max() // 2)]] = True
    real &= areas > _DUST_AREA // 2
    kept = real[labels]
    del labels
    faint = kept & (ripples < threshold)
    if faint.any():
        for _ in range(_RIPPLE_REACH + 2):
            faint = mask & _max_filter(faint.view(np.uint8), 1).view(bool)
    return kept | faint, int(np.count_nonzero(~real[1:]))


def without_dust(ink: Ink) -> Ink:
    """Remove a scanner's dust: many tiny specks among bold lines. Without such lines they are obstacles."""
    alone = np.count_nonzero(ink.mask & (masks.neighbour_counts(ink.mask) == 0))
    if not _MIN_DUST_SPECKS <= alone <= 0.8 * np.count_nonzero(ink.mask):
        return ink
    labels, areas = masks.labelled(ink.mask, diagonals=True)
    dust = (areas > 0) & (areas <= _DUST_AREA)
    if (
        dust.sum() < _MIN_DUST_SPECKS
        or areas[areas > _SMUDGE_AREA].sum() < areas[areas > _DUST_AREA].sum() / 2
    ):
        return ink
    lines = ink.mask & ~dust[labels]
    del labels
    if not lines.any() or masks.typical_width(lines) < 2 or masks.typical_width(~lines) < 16:
        return ink
    return ink._replace(mask=lines, specks=ink.specks + int(dust.sum()))


def without_thin_lines(ink: Ink, width: int) -> Ink:
    """Remove all ink that is thinner than `width` pixels, by morphological opening."""
    return ink._replace(mask=masks.opened(ink.mask, width))
