"""Deciding which colour of an image is its floor, or refusing to if it could as well be another."""

import numpy as np

from world.core.arrays import Bools, Bytes, Floats
from world.core.errors import UserError
from world.formats import masks
from world.formats.backdrop import check_shadows, tint_error, without_ruling
from world.formats.ink import CLEAR_CONTRAST, Ink, has_ripples, ink_on, sampled
from world.formats.options import FLOOR, PixelOptions
from world.formats.pixels import Pixels

UNKNOWN_GREYS = (205, 204, 127, 128)
"""What SLAM tools paint where they have not looked."""

_LEAST_TONE_SHARE = 0.005
_LINE_WIDTH, _STRAIGHT_LINE_WIDTH = 0.035, 0.08  # at most, as shares of the drawing's longer side
_DIM, _PALE = 32, 160


def floor_is_clear(pixels: Pixels, floor: str) -> bool:
    """Whether the transparent part is the floor. It is not if it only surrounds an opaque, pale floor."""
    if floor == "clear" and pixels.alpha is None:
        raise UserError(f"{FLOOR.key} is clear, but the image has no transparent pixel")
    if floor != "auto" or pixels.alpha is None:
        return floor == "clear"
    drawn = pixels.alpha >= CLEAR_CONTRAST
    if drawn.mean() > 0.95 or not drawn.any():
        return not drawn.any()
    box = masks.box_of(drawn)
    drawn = drawn[box]
    pale = drawn & (pixels.colours[:, *box].min(axis=0) >= _PALE)
    share = pale.mean()
    if share < 0.05 or (masks.typical_width(pale) < _LINE_WIDTH * max(pale.shape) and share < 0.4):
        return True
    is_outlined = np.count_nonzero(drawn & ~pale) > masks.perimeter(pale) / 4
    if share >= 0.55 or (is_outlined and masks.largest_part(masks.shrunk(pale)[0]).mean() >= 0.1):
        return False
    if is_outlined:
        return True
    raise _undecided("its pale shapes could be walls on a clear floor, or the floor itself", "clear", "light")


def find_ink(pixels: Pixels, options: PixelOptions) -> Ink:
    """The ink on an opaque floor. The floor is the lightest colour, unless that is only lines or labels."""
    colours = pixels.colours
    if 0 < (brightest := int(colours.max())) < _DIM:  # such as a mask of 0 and 1
        colours = colours * np.uint8(255 // brightest)
    if not brightest and options.floor != "dark":
        raise _undecided("it is dark all over", "dark")
    opaque = None if pixels.alpha is None else pixels.alpha >= pixels.alpha.max() / 2
    box = masks.box_of(colours[-1] != colours[-1, 0, 0])  # a wide blank margin would hide a small floor
    samples = sampled(colours[:, *box])
    counted = np.ones(samples.shape[1:], bool) if opaque is None else sampled(opaque[box]) > 0
    whole = sampled(colours).reshape(len(colours), -1)
    tones = _tones(whole if opaque is None else whole[:, sampled(opaque).ravel() > 0])
    tones += _tones(samples[:, counted])
    is_slam = any(is_unknown_grey(tone) and count > 0.1 * counted.size for tone, count in tones)

    def ink_with(paper: Floats) -> Ink:
        ink = ink_on(colours, paper, pixels.lossy, options.contrast)
        if not (ink.rough or is_slam) and has_ripples(ink):
            ink = ink_on(colours, paper, True, options.contrast)
        return ink if opaque is None else ink._replace(mask=ink.mask | ~opaque)

    ink = ink_with(max((tone for tone, _ in tones), key=lambda tone: tone.mean(), default=whole[:, 0]))
    covered = sampled(ink.mask[box]) > 0
    rest = samples[:, counted & covered]
    if options.floor == "light" or not rest.size:
        return ink
    rival, count = max(_tones(rest), key=lambda tone: tone[1])
    if options.floor == "dark":
        return ink_with(rival)
    if count > np.count_nonzero(~covered) and _is_floor(rival, ink, colours):
        return ink_with(rival)
    if options.contrast or opaque is not None:
        return ink
    ink = without_ruling(ink)
    if not is_unknown_grey(rival):
        _check_fills(ink)
        check_shadows(ink)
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
    peaks &= counts >= min(_LEAST_TONE_SHARE * len(levels), counts.max())
    groups = (samples[:, abs(levels - peak) <= 4] for peak in np.flatnonzero(peaks))
    return [(np.median(group, axis=1).round(), group.shape[1]) for group in groups]


def is_unknown_grey(colour: Floats) -> bool:
    return any(abs(colour - grey).max() <= 1 for grey in UNKNOWN_GREYS)


def _is_floor(ground: Floats, ink: Ink, colours: Bytes) -> bool:
    """Whether `ground` is the floor, in an image that has more of it than of the lighter paper of `ink`."""
    light = ~ink.mask
    if not light.any():
        return True
    width, box = masks.typical_width(light), masks.box_of(light)
    gap, extent = masks.typical_width(ink.mask[box]), max(light[box].shape)
    widest = _STRAIGHT_LINE_WIDTH if masks.is_rectilinear(light) else _LINE_WIDTH
    is_linework = gap >= 4 * width and width <= widest * extent
    if is_linework and ground.argmax() == 2 and ground[2] > ground[0] + 2 * CLEAR_CONTRAST:
        return True  # a blueprint
    green = len(colours) // 2  # it stands in for brightness
    lines = colours[green] < ground[green] - max(2 * CLEAR_CONTRAST, 1.5 * ink.threshold)
    if np.count_nonzero(lines) > 2 * extent or lines.mean() > 0.002:
        share = light[masks.box_of(lines)].mean()
        if ink.rough and width <= 3 and share < 0.1:
            return True  # the light is ripples or noise
        if is_unknown_grey(ground) or share >= 0.15 or masks.rim_of(light).mean() > 0.5:
            return False
        if share < 0.05 and ground.max() >= _PALE:
            return True  # the light is labels
        raise _undecided("its walls stand on two colours, and either could be the floor", "light", "dark")
    if not is_linework or is_unknown_grey(ground):
        return False
    if width <= 3 and gap >= 30 * width:
        return True
    raise _undecided(
        "its light lines could be walls on a dark floor, or passages through rock", "dark", "light"
    )


def _check_fills(ink: Ink) -> None:
    """Refuse a plan in which more lies under pale colours than is left as floor."""
    strongest = int(ink.contrast.max())
    pale = ink.mask & (ink.contrast < 0.8 * strongest)
    if np.count_nonzero(pale) < 0.1 * pale.size:
        return
    walls = masks.box_of(ink.mask & ~pale)
    floor = masks.shrunk(~ink.mask[walls])[0]
    blocks = masks.shrunk(pale[walls])[0]
    if masks.rim_of(pale).mean() > 0.5 or blocks.sum() <= (floor & ~masks.reaching_rim(floor)).sum():
        return
    is_broad = blocks.mean() > 0.25 and masks.typical_width(ink.mask) > 2 * _LINE_WIDTH * min(
        pale[walls].shape
    )
    if is_broad or _is_textured(ink):
        above = min(int(np.quantile(ink.contrast[pale], 0.9)) + CLEAR_CONTRAST, strongest)
        raise tint_error("its tinted areas could be rooms or obstacles", above, ink)


def _is_textured(ink: Ink) -> bool:
    """Whether much of the image is ink of changing shades, as where floors are rendered in wood and tiles."""
    deep = ink.mask
    for _ in range(2):
        deep = deep & ~masks.edge_of(deep)
    left, right = ink.contrast[:, :-2], ink.contrast[:, 2:]
    changing = deep[:, 1:-1] & (np.maximum(left, right) - np.minimum(left, right) > ink.threshold / 2)
    return bool(deep.mean() > 0.05 and np.count_nonzero(changing) > 0.3 * np.count_nonzero(deep))


def _check_band(ink: Ink) -> None:
    """Refuse a broad, curved, closed band of ink: a race track and a round arena are both drawn so."""
    drawn: Bools = ~masks.shrunk(~ink.mask)[0]
    band = masks.largest_part(drawn, diagonals=True)
    if band.sum() < 0.8 * drawn.sum() or masks.rim_of(band).mean() > 0.05:
        return
    width, extent = masks.typical_width(band), max(band[masks.box_of(band)].shape)
    if width < max(8, 0.025 * extent) or masks.is_rectilinear(band):
        return
    infield = masks.largest_part(masks.filled(band) & ~band)
    if infield.sum() >= 0.25 * band.sum() and 2 * band.sum() / masks.perimeter(band) > 0.5 * width:
        raise _undecided("its broad, dark band could be a track or a wall", "dark", "light")


def _undecided(cause: str, *choices: str) -> UserError:
    settings = " or ".join(f"{FLOOR.key}={choice}" for choice in choices)
    return UserError(f"the image is ambiguous: {cause}; say which part is floor with --set {settings}")
