"""Readers for other people's map files."""

from collections.abc import Callable
from contextlib import suppress
from pathlib import Path

from world.core.errors import UserError, located
from world.core.files import is_file, reading
from world.formats import ascii_art, image, micromouse, movingai, ros, wumpus
from world.formats.lines import UnknownMarkError, text_lines
from world.formats.options import AUTOMATIC, PixelOptions
from world.formats.sizing import Scale
from world.geometry.terrain import Terrain


def _read_text_map(path: Path, scale: Scale, options: PixelOptions) -> Terrain:
    """Several formats share their endings, so the first line decides."""
    lines = text_lines(path)
    if movingai.recognises(lines):
        return movingai.parse(lines, scale)
    if micromouse.recognises(lines):
        return micromouse.parse(lines, scale)
    if micromouse.lists_cells(lines):
        return micromouse.parse_list(lines, scale)
    if wumpus.recognises(lines):
        wumpus.parse(lines)
        raise _needs_scene("a wumpus world", "wumpus")
    try:
        return ascii_art.parse(lines, scale)
    except UnknownMarkError as error:
        raise UserError(f"{error}, the marks of an ASCII map; {wumpus.FORMATS}") from None


def _read_listed_maze(path: Path, scale: Scale, options: PixelOptions) -> Terrain:
    return micromouse.parse_list(text_lines(path), scale)


def _read_binary_maze(path: Path, scale: Scale, options: PixelOptions) -> Terrain:
    """Some collections give their drawn mazes this ending too."""
    with reading(), path.open("rb") as file:
        content = file.read(2 * micromouse.MAX_MAZE_SIDE**2)
    if b"---" in content[:16]:
        return _read_text_map(path, scale, options)
    return micromouse.parse_bytes(content, scale)


def _needs_scene(what: str, scene: str) -> UserError:
    return UserError(f"this is {what}; play it with `animats run {scene} --map FILE`")


_IMAGE_ENDINGS = (".png", ".pgm", ".pbm", ".ppm", ".bmp", ".gif", ".jpg", ".jpeg", ".tif", ".tiff", ".webp")
READERS: dict[str, Callable[[Path, Scale, PixelOptions], Terrain]] = {
    **dict.fromkeys((".yaml", ".yml"), ros.read),
    **dict.fromkeys((".map", ".txt"), _read_text_map),
    ".num": _read_listed_maze,
    ".maz": _read_binary_maze,
    **dict.fromkeys(_IMAGE_ENDINGS, image.read),
}
_GAME_FILES = {".maze": ("a token maze", "twisty"), ".pomdp": ("a belief model", "hunt --abstract")}


def is_wumpus_world(path: Path) -> bool:
    if READERS.get(path.suffix.lower(), _read_text_map) is not _read_text_map:
        return False
    with located(path):
        lines = text_lines(path)
    return wumpus.recognises(lines) and not micromouse.lists_cells(lines)


def read_map(
    path: Path, scale: float = 0.0, radius: float = 0.2, options: PixelOptions = AUTOMATIC
) -> Terrain:
    """The terrain in a map file, at `scale` metres a cell or, if that is 0, sized for a body of `radius`."""
    with located(path):
        if path.suffix.lower() in _GAME_FILES:
            raise _needs_scene(*_GAME_FILES[path.suffix.lower()])
        if path.suffix.lower() not in READERS:
            raise UserError(f"a map's name should end in one of {' '.join(READERS)}")
        return READERS[path.suffix.lower()](path, Scale(scale, radius), options)


def map_paths(path: Path) -> list[Path]:
    """The files that make up a map: itself and, for a ROS map that can be read, its image."""
    if READERS.get(path.suffix.lower()) is ros.read:
        with suppress(UserError):  # reading the map reports it
            return [path, ros.image_of(path)]
    return [path]


def map_files(path: Path) -> dict[str, bytes]:
    """The contents of all the files that make up a map, by name."""
    with located(path):
        is_ros = READERS.get(path.suffix.lower()) is ros.read
        return ros.files(path) if is_ros else {path.name: path.read_bytes()}


def maps_at(path: Path) -> list[Path]:
    """A file, or else the maps in a folder, without the images that its ROS maps describe."""
    if not path.is_dir():
        return [path]
    files = [file for file in sorted(path.iterdir()) if file.suffix.lower() in (*READERS, *_GAME_FILES)]
    parts = {part.resolve() for file in files for part in map_paths(file)[1:] if is_file(part)}
    maps = [file for file in files if file.resolve() not in parts]
    if not maps:
        raise UserError(f"{path}: the folder holds no map")
    return maps
