"""Moving AI benchmark maps."""

from world.core.errors import UserError
from world.formats.lines import Lines, characters, is_one_of
from world.formats.sizing import Scale, check_size
from world.geometry.grid import Grid
from world.geometry.terrain import Terrain

_LAND = ".GS"
_BLOCKED = "@OTW"  # water cannot be entered from land


def recognises(lines: Lines) -> bool:
    return lines[0][1].split()[0].lower() in ("type", "height", "width")


def parse(lines: Lines, scale: Scale) -> Terrain:
    header: dict[str, int] = {}
    for position, (number, line) in enumerate(lines):
        key, *values = line.lower().split()
        if key == "map":
            rows = [(number, row.strip().upper()) for number, row in lines[position + 1 :]]
            break
        if key in ("height", "width") and len(values) == 1 and values[0].isdecimal() and len(values[0]) < 12:
            header[key] = int(values[0])
        elif key != "type":
            raise UserError(f"line {number}: expected 'height N', 'width N' or 'map', not {line!r:.40}")
    else:
        raise UserError("the header has no line 'map'")
    if not (header.get("width") and header.get("height")):
        raise UserError("the header should give a height and a width above 0")
    width, height = header["width"], header["height"]
    check_size(width, height)
    if len(rows) != height:
        raise UserError(f"the header says height {height}, but {len(rows)} rows follow")
    for number, row in rows:
        if len(row) != width:
            raise UserError(f"line {number}: the header says width {width}, but the row has {len(row)} cells")
    free = is_one_of(characters(rows, _LAND + _BLOCKED), _LAND)
    return Terrain(Grid.from_free(free, scale.for_passages(1)))
