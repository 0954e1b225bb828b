"""Decoding image files into arrays of 8-bit pixels."""

import warnings
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

import numpy as np

from world.core.arrays import Bools, Bytes
from world.core.errors import UserError
from world.formats.options import MAX_SIDE, check_size

if TYPE_CHECKING:
    from PIL.Image import Image

_FORMATS = ("PNG", "PPM", "BMP", "GIF", "JPEG", "TIFF", "WEBP")


class Pixels(NamedTuple):
    """A decoded image, top row first."""

    colours: Bytes
    """`colours[channel, row, column]`, with one channel for grey or three for red, green and blue."""
    alpha: Bytes | None
    """None if every pixel is opaque."""
    lossy: bool
    """Whether the file's compression leaves ripples round lines."""

    def opaque(self) -> Bools | None:
        """The pixels that are at least half as opaque as any, or None if there is no alpha."""
        return None if self.alpha is None else self.alpha >= self.alpha.max() / 2


def read_pixels(path: Path, *, upright: bool = False, grey: bool = False) -> Pixels:
    """Decode a file. `upright` applies its EXIF orientation, and `grey` turns colour into luma."""
    from PIL import Image, ImageOps, UnidentifiedImageError

    try:
        with warnings.catch_warnings(action="ignore"), Image.open(path, formats=_FORMATS) as image:
            check_size(*image.size)
            if upright:
                ImageOps.exif_transpose(image, in_place=True)
            colours, alpha = _deep_grey(image) if image.mode[0] in "IF" else _channels(image, grey)
            lossy = image.format in ("JPEG", "MPO", "WEBP")
    except Image.DecompressionBombError:
        raise UserError(f"the image is larger than the limit of {MAX_SIDE:,} pixels a side") from None
    except UnidentifiedImageError:
        raise UserError("not a PNG, PGM, BMP, GIF, JPEG, TIFF or WebP image") from None
    except (OSError, ValueError, SyntaxError) as error:  # Pillow raises all three for damaged files
        raise UserError(f"cannot be read ({getattr(error, 'strerror', None) or error})") from None
    return Pixels(colours, alpha if alpha is not None and alpha.min() < 255 else None, lossy)


def _channels(image: "Image", grey: bool) -> tuple[Bytes, Bytes | None]:
    """The colours and alpha of an image with 8 bits a channel, or fewer."""
    alpha = None
    if image.has_transparency_data:
        image = image if image.mode in ("LA", "RGBA") else image.convert("RGBA")
        alpha = np.asarray(image.getchannel("A"))
    if grey or image.mode in ("1", "L", "LA"):
        return np.array(image.convert("L"))[None], alpha
    image = image if image.mode in ("RGB", "RGBA") else image.convert("RGB")
    colours = np.empty((3, image.height, image.width), np.uint8)
    for channel in range(3):
        colours[channel] = np.asarray(image.getchannel(channel))
    return colours, alpha


def _deep_grey(image: "Image") -> tuple[Bytes, Bytes | None]:
    """The colours and alpha of an integer or floating-point grey image, which Pillow would clip.

    White is the first of 1, 255 and 65,535 that no pixel exceeds.
    """
    values = np.asarray(image)
    white = next((white for white in (1, 255) if values.max() <= white), 65535)
    greys = np.empty((1, *values.shape), np.uint8)
    for row, line in enumerate(values):
        greys[0, row] = np.nan_to_num(line * (255 / white)).clip(0, 255).round()
    clear = image.info.get("transparency")
    return greys, None if clear is None else np.uint8(255) * (values != clear)
