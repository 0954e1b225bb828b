"""A looping GIF with one palette and no dithering, so that what stands still costs nothing."""

from collections.abc import Iterable
from fractions import Fraction
from pathlib import Path

import av
import numpy as np

from scenes.export.clip import Clip
from scenes.export.film import Film
from scenes.picture.raster import Pixels
from world.arrays import Bytes, Ints
from world.errors import UserError
from world.kernels import kernel

_FPS, _SIDE = 20, 640
_MOST_FPS = 50  # browsers slow down a GIF with shorter delays
_TIME_BASE = Fraction(1, 100)
_SAMPLES, _COLOURS = 12, 160


def write(clip: Clip, path: Path) -> None:
    fps = clip.fps or _FPS
    if fps > _MOST_FPS:
        raise UserError(f"--fps: a GIF plays at most {_MOST_FPS} frames a second, not {fps:g}")
    film = Film(clip, fps, _SIDE)
    colours = _palette(film.samples(_SAMPLES))
    argb = np.zeros((256, 4), np.uint8)  # the encoder marks unchanged pixels with a transparent entry
    argb[: len(colours), 0], argb[: len(colours), 1:] = 255, colours
    known, indices = np.zeros(1 << 24, np.uint8), np.empty(film.size[::-1], np.uint8)

    def hundredths(frames: int) -> int:
        """Rounding each time, and not each delay, keeps the total right."""
        return round(100 * frames / fps)

    final_delay = hundredths(film.count) - hundredths(film.count - 1)
    with av.open(str(path), "w", "gif", options={"final_delay": str(final_delay)}) as container:
        stream = container.add_stream("gif")
        stream.width, stream.height = film.size
        stream.pix_fmt, stream.codec_context.time_base = "pal8", _TIME_BASE
        for number, pixels in enumerate(film.frames()):
            _look_up(pixels.ravel(), colours, known, indices.ravel())
            frame = av.VideoFrame.from_ndarray((indices, argb), "pal8")  # type: ignore[arg-type]
            frame.pts, frame.time_base = hundredths(number), _TIME_BASE
            container.mux(stream.encode(frame))
        container.mux(stream.encode())


def _palette(pictures: Iterable[Pixels]) -> Ints:
    """Rows of red, green and blue. Each next colour is one that is both common and far from the others."""
    tallies = [np.unique(pixels, return_counts=True) for pixels in pictures]
    words, which = np.unique(np.concatenate([words for words, _ in tallies]), return_inverse=True)
    weights = np.sqrt(np.bincount(which, np.concatenate([counts for _, counts in tallies])))
    colours = (words[:, None].astype(np.int64) >> np.array([0, 8, 16])) & 255
    distances, chosen = np.full(len(colours), 1000.0), []
    for _ in range(min(_COLOURS, len(colours))):
        chosen.append(colours[(weights * distances).argmax()])
        distances = np.minimum(distances, np.linalg.norm(colours - chosen[-1], axis=1))
    return np.array(chosen)


@kernel
def _look_up(pixels: Pixels, colours: Ints, known: Bytes, indices: Bytes) -> None:
    """`known` holds, for each colour that has been met, one more than the index of the nearest."""
    for at in range(len(pixels)):
        pixel = pixels[at]
        if not known[pixel]:
            least = 1 << 30
            for index in range(len(colours)):
                distance = 0
                for channel in range(3):
                    distance += ((pixel >> 8 * channel & 255) - colours[index, channel]) ** 2
                if distance < least:
                    least, known[pixel] = distance, index + 1
        indices[at] = known[pixel] - 1
