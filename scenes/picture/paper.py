"""The same shapes in colours for print: a white floor, grey rock and dark text."""

from collections.abc import Iterable, Mapping
from dataclasses import replace

from scenes.picture import palette
from scenes.picture.legend import Entry
from scenes.picture.shapes import Box, Cells, Colour, Shape, Text
from world.overlays import Mark

INK = Colour.of("#1b222d")
_ROCK = Colour.of("#cbd1dc")
_WALL = Colour.of("#39455a")
_FOG = Colour.of("#98a1b04d")
_CARD = Colour.of("#f1f3f7")
_DOUBT = Colour.of("#b9c0cc")
_SAFE = Colour.of("#a9dfc0")
_UNREACHABLE = Colour.of("#b79fb0")

GROUND = {
    palette.BACKDROP: _ROCK,
    palette.FLOOR: palette.WHITE,
    palette.WALL: _WALL,
    palette.SOLID: Colour.of("#8b93a3"),
    palette.GRADED: _DOUBT,
    palette.DROP: Colour.of("#fbe6d2"),
    palette.DROP_HATCHING: Colour.of("#f3b57d"),
}
_BELIEFS = {
    palette.FOG: _FOG,
    palette.MARKS[Mark.WALL]: Colour.of("#3f86d9a0"),
    palette.MARKS[Mark.SAFE]: _SAFE,
    palette.MARKS[Mark.UNREACHABLE]: _UNREACHABLE,
    palette.PANEL: _CARD,
    palette.INK: _WALL,
    palette.WALL: _DOUBT,
}
LABELS = {palette.DIM_INK: INK}

_SWATCHES = {
    dark.over(palette.FLOOR): light.over(palette.WHITE) for dark, light in (GROUND | _BELIEFS).items()
}


def on_paper(shapes: Iterable[Shape], colours: Mapping[Colour, Colour]) -> list[Shape]:
    """`colours` are those of one layer, since a colour may mean something else in another."""
    return [_recoloured(shape, colours) for shape in shapes]


def beliefs_on_paper(shapes: Iterable[Shape]) -> list[Shape]:
    """The tiles of a heat map come in any colour. Each keeps its tint, on a light ground for a dark one."""
    return [
        replace(shape, colour=_lifted(shape.colour)) if isinstance(shape, Box) else shape
        for shape in on_paper(shapes, _BELIEFS)
    ]


def _lifted(colour: Colour) -> Colour:
    lift = max(_CARD[:3]) - max(colour[:3])
    return Colour(*(max(channel + lift, 0) for channel in colour[:3]))._replace(alpha=colour.alpha)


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
