"""Deciding which colour of an image is its floor, and which faint marks belong to the floor too.

An image that could as well be read another way raises a UserError, which names the option that settles it.
"""

import numpy as np

from world.core.arrays import Bools, Bytes, Floats
from world.core.errors import UserError
from world.formats.images import masks
from world.formats.images.pixels import Pixels
from world.formats.images.thresholding import CLEAR_CONTRAST, Ink, has_ripples, sampled, threshold_ink
from world.formats.options import CONTRAST, FLOOR, PixelOptions

UNKNOWN_GREYS = (205, 204, 127, 128)
"""The greys in which SLAM tools paint unexplored space."""

_MIN_TONE_SHARE = 0.005
_LINE_WIDTH, _STRAIGHT_LINE_WIDTH = 0.035, 0.08  # at most, as shares of the drawing's longer side
_DIM, _PALE = 32, 160  # levels of brightness
_MIN_RULED_SQUARES = 16
_PALE_SHARE = 0.7  # at most, as a share of the boldest ink's contrast


def floor_is_clear(pixels: Pixels, floor: str) -> bool:
    """Whether the transparent part is the floor. It is not if it only surrounds an opaque, pale floor."""
    if floor == "clear" and pixels.alpha is None:
        raise UserError(f"{FLOOR.key} is clear, but the image has no transparent pixel")
    if floor != "auto" or pixels.alpha is None:
        return floor == "clear"
    drawn = pixels.alpha >= CLEAR_CONTRAST
    if drawn.mean() > 0.95 or not drawn.any():
        return not drawn.any()
    box = masks.bounding_box(drawn)
    drawn = drawn[box]
    pale = drawn & (pixels.colours[:, *box].min(axis=0) >= _PALE)
    share = pale.mean()
    if share < 0.05 or (masks.typical_width(pale) < _LINE_WIDTH * max(pale.shape) and share < 0.4):
        return True
    is_outlined = np.count_nonzero(drawn & ~pale) > masks.perimeter(pale) / 4
    if share >= 0.55 or (is_outlined and masks.largest_component(masks.downsampled(pale)[0]).mean() >= 0.1):
        return False
    if is_outlined:
        return True
    raise _floor_error(
        "its pale shapes could be walls on a clear floor, or the floor itself", "clear", "light"
    )


def find_ink(pixels: Pixels, options: PixelOptions) -> Ink:
    """The ink on an opaque floor. The floor is the lightest colour, unless that is only lines or labels."""
    colours = pixels.colours
    if 0 < (brightest := int(colours.max())) < _DIM:  # such as a mask of 0 and 1
        colours = colours * np.uint8(255 // brightest)
    if not brightest and options.floor != "dark":
        raise _floor_error("it is dark all over", "dark")
    opaque = pixels.opaque()
    box = masks.bounding_box(colours[-1] != colours[-1, 0, 0])  # a wide blank margin would hide a small floor
    samples = sampled(colours[:, *box])
    counted = np.ones(samples.shape[1:], bool) if opaque is None else sampled(opaque[box]) > 0
    whole = sampled(colours).reshape(len(colours), -1)
    tones = _tones(whole if opaque is None else whole[:, sampled(opaque).ravel() > 0])
    tones += _tones(samples[:, counted])
    is_slam = any(_is_unknown_grey(tone) and count > 0.1 * counted.size for tone, count in tones)

    def ink_with(paper: Floats) -> Ink:
        ink = threshold_ink(colours, paper, pixels.lossy, options.contrast)
        if not (ink.has_noise or is_slam) and has_ripples(ink):
            ink = threshold_ink(colours, paper, True, options.contrast)
        return ink if opaque is None else ink._replace(mask=ink.mask | ~opaque)

    ink = ink_with(max((tone for tone, _ in tones), key=lambda tone: tone.mean(), default=whole[:, 0]))
    covered = sampled(ink.mask[box]) > 0
    rest = samples[:, counted & covered]
    if options.floor == "light" or not rest.size:
        return ink
    runner_up, count = max(_tones(rest), key=lambda tone: tone[1])
    if options.floor == "dark":
        return ink_with(runner_up)
    if count > np.count_nonzero(~covered) and _is_floor(runner_up, ink, colours):
        return ink_with(runner_up)
    if options.contrast or opaque is not None:
        return ink
    ink = _without_ruling(ink)
    if not _is_unknown_grey(runner_up):
        _check_fills(ink)
        _check_shadows(ink)
        _check_band(ink)
    return ink


def _tones(samples: Floats) -> list[tuple[Floats, int]]:
    """The colours at the peaks of a histogram of brightness, each with how many samples are near it."""
    if not samples.size:
        return []
    levels = samples.mean(axis=0).round().astype(int)
    counts = np.convolve(np.bincount(levels, minlength=256), [1, 2, 3, 4, 5, 4, 3, 2, 1], "same") / 5
    padded = np.pad(counts, 1)
    peaks = (counts > padded[:-2]) & (counts >= padded[2:])
    peaks &= counts >= min(_MIN_TONE_SHARE * len(levels), counts.max())
    groups = (samples[:, abs(levels - peak) <= 4] for peak in np.flatnonzero(peaks))
    return [(np.median(group, axis=1).round(), group.shape[1]) for group in groups]


def _is_unknown_grey(colour: Floats) -> bool:
    return any(abs(colour - grey).max() <= 1 for grey in UNKNOWN_GREYS)


def _is_floor(ground: Floats, ink: Ink, colours: Bytes) -> bool:
    """Whether `ground` is the floor, in an image that has more of it than of the lighter paper of `ink`."""
    light = ~ink.mask
    if not light.any():
        return True
    width, box = masks.typical_width(light), masks.bounding_box(light)
    gap, extent = masks.typical_width(ink.mask[box]), max(light[box].shape)
    widest = _STRAIGHT_LINE_WIDTH if masks.is_rectilinear(light) else _LINE_WIDTH
    is_linework = gap >= 4 * width and width <= widest * extent
    if is_linework and ground.argmax() == 2 and ground[2] > ground[0] + 2 * CLEAR_CONTRAST:
        return True  # a blueprint
    green = len(colours) // 2  # it stands in for brightness
    lines = colours[green] < ground[green] - max(2 * CLEAR_CONTRAST, 1.5 * ink.threshold)
    if np.count_nonzero(lines) > 2 * extent or lines.mean() > 0.002:
        share = light[masks.bounding_box(lines)].mean()
        if ink.has_noise and width <= 3 and share < 0.1:
            return True  # the light is ripples or noise
        if _is_unknown_grey(ground) or share >= 0.15 or masks.border_of(light).mean() > 0.5:
            return False
        if share < 0.05 and ground.max() >= _PALE:
            return True  # the light is labels
        raise _floor_error("its walls stand on two colours, and either could be the floor", "light", "dark")
    if not is_linework or _is_unknown_grey(ground):
        return False
    if width <= 3 and gap >= 30 * width:
        return True
    raise _floor_error(
        "its light lines could be walls on a dark floor, or passages through rock", "dark", "light"
    )


def _check_fills(ink: Ink) -> None:
    """Refuse a plan in which pale fills cover more than is left as floor: they could be rooms."""
    strongest = int(ink.contrast.max())
    pale = ink.mask & (ink.contrast < 0.8 * strongest)
    if np.count_nonzero(pale) < 0.1 * pale.size:
        return
    walls = masks.bounding_box(ink.mask & ~pale)
    floor = masks.downsampled(~ink.mask[walls])[0]
    blocks = masks.downsampled(pale[walls])[0]
    if masks.border_of(pale).mean() > 0.5 or blocks.sum() <= (floor & ~masks.touching_border(floor)).sum():
        return
    is_broad = blocks.mean() > 0.25 and masks.typical_width(ink.mask) > 2 * _LINE_WIDTH * min(
        pale[walls].shape
    )
    if is_broad or _is_textured(ink):
        above = min(int(np.quantile(ink.contrast[pale], 0.9)) + CLEAR_CONTRAST, strongest)
        raise _contrast_error("its tinted areas could be rooms or obstacles", above, ink)


def _is_textured(ink: Ink) -> bool:
    """Whether much of the image is ink of changing shades, as where floors are rendered in wood and tiles."""
    deep = ink.mask
    for _ in range(2):
        deep = deep & ~masks.boundary_of(deep)
    left, right = ink.contrast[:, :-2], ink.contrast[:, 2:]
    changing = deep[:, 1:-1] & (np.maximum(left, right) - np.minimum(left, right) > ink.threshold / 2)
    return bool(deep.mean() > 0.05 and np.count_nonzero(changing) > 0.3 * np.count_nonzero(deep))


def _check_band(ink: Ink) -> None:
    """Refuse a broad, curved, closed band of ink: a race track and a round arena are both drawn so."""
    drawn: Bools = ~masks.downsampled(~ink.mask)[0]
    band = masks.largest_component(drawn, diagonals=True)
    if band.sum() < 0.8 * drawn.sum() or masks.border_of(band).mean() > 0.05:
        return
    width, extent = masks.typical_width(band), max(band[masks.bounding_box(band)].shape)
    if width < max(8, 0.025 * extent) or masks.is_rectilinear(band):
        return
    infield = masks.largest_component(masks.filled(band) & ~band)
    if infield.sum() >= 0.25 * band.sum() and 2 * band.sum() / masks.perimeter(band) > 0.5 * width:
        raise _floor_error("its broad, dark band could be a track or a wall", "dark", "light")


def _floor_error(cause: str, *choices: str) -> UserError:
    """The error for an image whose floor the user must choose, from these values of `world.floor`."""
    settings = " or ".join(f"{FLOOR.key}={choice}" for choice in choices)
    return UserError(f"the image is ambiguous: {cause}; say which part is floor with --set {settings}")


def _without_ruling(ink: Ink) -> Ink:
    """Leave out the pale lines of squared or lined paper, which run on past the drawing.

    Such lines that stay within the drawing could be tiles or the walls of cells, and are refused.
    """
    if not _is_ruled(ink.mask):
        return ink
    strongest = int(ink.contrast.max())
    bold = ink.mask & (ink.contrast >= _PALE_SHARE * strongest)
    pale = ink.mask & ~bold
    if _is_ruled(bold):
        return ink
    if masks.typical_width(pale) > max(3, 0.01 * max(pale.shape)):
        return ink
    beyond = pale.copy()
    beyond[masks.bounding_box(bold)] = False
    runs_on = np.count_nonzero(beyond) > 0.1 * np.count_nonzero(pale)
    ruling = ink.contrast[beyond if runs_on else pale]
    above = min(int(np.quantile(ruling, 0.99)) + CLEAR_CONTRAST, int(_PALE_SHARE * strongest) + 1)
    if not runs_on:
        raise _contrast_error("its pale, regular lines could be a grid on the floor or walls", above, ink)
    return ink._replace(mask=ink.mask & (ink.contrast >= above), threshold=above)


def _is_ruled(lines: Bools) -> bool:
    """Whether lines cut much of the paper into many closed pieces of one size."""
    _, areas = masks.labelled(masks.downsampled(~lines)[0])
    if len(areas) <= _MIN_RULED_SQUARES:
        return False
    pieces = areas[areas < areas.sum() / _MIN_RULED_SQUARES]
    if pieces.sum() < 0.4 * areas.sum():
        return False
    typical = np.quantile(pieces, 0.5, weights=pieces, method="inverted_cdf")
    alike = pieces[abs(pieces - typical) <= 0.3 * typical]
    return bool(len(alike) >= _MIN_RULED_SQUARES and alike.sum() >= 0.3 * areas.sum())


def _check_shadows(ink: Ink) -> None:
    """Refuse a photograph with a broad, pale patch that fades into the paper, as no drawn shape does."""
    if not ink.has_noise:
        return
    mask, stride = masks.downsampled(ink.contrast >= ink.threshold)
    contrast, strongest = ink.contrast[::stride, ::stride], int(ink.contrast.max())
    side = max(8, max(mask.shape) // 40)
    pale = mask & (contrast < _PALE_SHARE * strongest)
    patch = masks.opened(pale, side)
    if patch.mean() < 0.02:
        return
    depths = masks.distances_to(~mask)
    border, within = (contrast[patch & (abs(depths - depth) <= 1)] for depth in (2, side))
    if border.size and within.size and np.median(border) < min(2 * ink.threshold, 0.7 * np.median(within)):
        above = min(int(np.quantile(contrast[patch], 0.99)) + CLEAR_CONTRAST, strongest)
        raise _contrast_error("its soft, dark areas could be shadows or obstacles", above, ink)


def _contrast_error(cause: str, above: int, ink: Ink) -> UserError:
    """The error for ambiguous marks, which a `world.contrast` of `above` would make floor."""
    return UserError(
        f"the image is ambiguous: {cause}; use --set {CONTRAST.key}={above} to make them floor, "
        f"or {CONTRAST.key}={ink.threshold} to make them wall"
    )
