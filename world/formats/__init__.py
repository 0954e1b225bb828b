"""Readers for other people's map files."""

from collections.abc import Callable
from pathlib import Path

from world.errors import UserError, located
from world.formats import ascii_art, image, micromouse, movingai, ros, wumpus
from world.formats.lines import text_lines
from world.formats.sizing import Scale
from world.parameters import Parameter
from world.terrain import Terrain

SCALE = Parameter(
    "world.scale",
    0.0,
    "The side of a map's cell or pixel; 0 takes the file's own, or else one at which the body fits",
    "m",
    0,
    10,
    live=False,
)


def _read_text_map(path: Path, scale: Scale) -> Terrain:
    """Several formats share their endings, so the first line decides."""
    lines = text_lines(path)
    if movingai.recognises(lines):
        return movingai.parse(lines, scale)
    if micromouse.recognises(lines):
        return micromouse.parse(lines, scale)
    if wumpus.recognises(lines):
        wumpus.parse(lines)
        raise _needs_scene("a wumpus world", "wumpus")
    return ascii_art.parse(lines, scale)


def _needs_scene(what: str, scene: str) -> UserError:
    return UserError(f"this is {what}; play it with `animats run {scene} --map FILE`")


READERS: dict[str, Callable[[Path, Scale], Terrain]] = {
    **dict.fromkeys((".yaml", ".yml"), ros.read),
    **dict.fromkeys((".map", ".txt"), _read_text_map),
    **dict.fromkeys((".png", ".pgm", ".pbm", ".ppm", ".bmp", ".gif", ".jpg", ".jpeg"), image.read),
}
_GAME_FILES = {".maze": ("a token maze", "twisty"), ".pomdp": ("a belief model", "hunt --abstract")}


def is_wumpus_world(path: Path) -> bool:
    with located(path):
        return READERS.get(path.suffix.lower(), _read_text_map) is _read_text_map and wumpus.recognises(
            text_lines(path)
        )


def read_map(path: Path, scale: float = 0.0, radius: float = 0.2) -> Terrain:
    """The terrain in a map file, at `scale` metres a cell or, if that is 0, sized for a body of `radius`."""
    with located(path):
        if path.suffix.lower() in _GAME_FILES:
            raise _needs_scene(*_GAME_FILES[path.suffix.lower()])
        if path.suffix.lower() not in READERS:
            raise UserError(f"a map's name should end in one of {' '.join(READERS)}")
        return READERS[path.suffix.lower()](path, Scale(scale, radius))


def map_files(path: Path) -> dict[str, bytes]:
    """The contents of all the files that make up a map, by name."""
    with located(path):
        is_ros = READERS.get(path.suffix.lower()) is ros.read
        return ros.files(path) if is_ros else {path.name: path.read_bytes()}


def maps_at(path: Path) -> list[Path]:
    """A file, or else the maps in a folder. Beside a ROS map's YAML, images are taken to be parts of maps."""
    if not path.is_dir():
        return [path]
    readers = {file: READERS.get(file.suffix.lower()) for file in sorted(path.iterdir())}
    parts = image.read if ros.read in readers.values() else None
    maps = [
        file
        for file, read in readers.items()
        if read not in (None, parts) or file.suffix.lower() in _GAME_FILES
    ]
    if not maps:
        raise UserError(f"{path}: the folder holds no map")
    return maps
