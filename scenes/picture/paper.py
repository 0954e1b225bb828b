"""The same shapes in colours for print: a white floor, grey rock and dark text."""

from collections.abc import Iterable, Mapping
from dataclasses import replace

from scenes.picture import palette
from scenes.picture.legend import Entry
from scenes.picture.shapes import Cells, Colour, Shape, Text
from world.overlays import Mark

INK = Colour.of("#1b222d")
_ROCK = Colour.of("#dde1e8")
_WALL = Colour.of("#39455a")
_FOG = Colour.of("#8f98a866")
_DOUBT = Colour.of("#b9c0cc")
_SAFE = Colour.of("#a9dfc0")
_UNREACHABLE = Colour.of("#b79fb0")

GROUND = {
    palette.BACKDROP: _ROCK,
    palette.FLOOR: palette.WHITE,
    palette.WALL: _WALL,
    palette.SOLID: Colour.of("#8b93a3"),
    palette.GRADED: _DOUBT,
    palette.DROP: Colour.of("#f6ddc6"),
}
BELIEFS = {
    palette.FOG: _FOG,
    palette.MARKS[Mark.WALL]: Colour.of("#3f86d9a0"),
    palette.MARKS[Mark.SAFE]: _SAFE,
    palette.MARKS[Mark.UNREACHABLE]: _UNREACHABLE,
    palette.PANEL: Colour.of("#f3f5f8"),
    palette.INK: _WALL,
    palette.WALL: _DOUBT,
}
LABELS = {palette.DIM_INK: INK}

_SWATCHES = {
    dark.over(palette.FLOOR): light.over(palette.WHITE) for dark, light in (GROUND | BELIEFS).items()
}


def on_paper(shapes: Iterable[Shape], colours: Mapping[Colour, Colour]) -> list[Shape]:
    """`colours` are those of one layer, since a colour may mean something else in another."""
    return [_recoloured(shape, colours) for shape in shapes]


def entry_on_paper(entry: Entry) -> Entry:
    return entry._replace(colour=_SWATCHES.get(entry.colour, entry.colour))


def _recoloured(shape: Shape, colours: Mapping[Colour, Colour]) -> Shape:
    match shape:
        case Cells():
            return replace(
                shape, colours={kind: colours.get(old, old) for kind, old in shape.colours.items()}
            )
        case Text(colour=palette.WHITE, bold=True):  # the letter on a token
            return shape
        case Text():
            return replace(shape, colour=INK)
    return replace(shape, colour=colours.get(shape.colour, shape.colour))
