"""What a planner thinks may lie in each place, as a heat map."""

from collections import defaultdict
from collections.abc import Iterable, Mapping
from typing import Literal

from scenes.picture import palette
from scenes.picture.legend import Entry
from scenes.picture.shapes import Box, Colour, Shape, Text
from world.overlays import Prop, Thing

CHANCES = {Thing.PIT: "pit", Thing.ENEMY: "enemy", Thing.ITEM: "gold", Thing.PREY: "prey"}
"""The things that an overlay gives a chance for."""

_LABEL_HEIGHT = 0.092  # of a place's side, so that the two longest labels fit side by side
_CORNERS: dict[Thing, tuple[float, float, Literal["left", "right"]]] = {
    Thing.PIT: (-0.44, 0.4, "left"),
    Thing.ENEMY: (-0.44, -0.4, "left"),
    Thing.ITEM: (0.44, 0.4, "right"),
    Thing.PREY: (-0.44, 0.4, "left"),
}


def chance_shapes(props: Iterable[Prop]) -> list[Shape]:
    places: dict[tuple[float, float, float], dict[Thing, float]] = defaultdict(dict)
    for prop in props:
        places[prop.x, prop.y, prop.size][prop.thing] = prop.chance
    # The chances of one thing in many places are all small, and would look alike on a fixed scale.
    scale = max([0.15, *(max(chances.values()) for chances in places.values())])
    shapes: list[Shape] = []
    for (x, y, size), chances in places.items():
        shapes.append(Box(x, y, 0.97 * size, 0.97 * size, _heat(chances, scale), 0.03 * size))
        for thing, chance in chances.items():
            (across, up, align), words = _CORNERS[thing], f"{CHANCES[thing]} {_percent(chance)}"
            ink = {Thing.PREY: palette.BACKDROP, Thing.ITEM: palette.ITEM}.get(thing, palette.WHITE)
            height = _LABEL_HEIGHT * size
            shapes.append(Text(x + across * size, y + up * size, words, ink, 14, align, height=height))
    return shapes


def _heat(chances: Mapping[Thing, float], scale: float) -> Colour:
    """Dangers glow on a dark tile, in a mixture of their colours. Anything else tints the ground."""
    pit, enemy = chances.get(Thing.PIT, 0), chances.get(Thing.ENEMY, 0)
    if not pit + enemy:
        thing, chance = next(iter(chances.items()))
        return palette.HEAT[thing].faded(0.8 * chance / scale)
    glow = palette.HEAT[Thing.PIT].toward(palette.HEAT[Thing.ENEMY], enemy / (pit + enemy))
    return palette.WELL.toward(glow, pit + enemy - pit * enemy).faded(0.94)


def chance_legend(things: Iterable[Thing]) -> list[Entry]:
    return [Entry(f"chance of {CHANCES[thing]}", palette.HEAT[thing], filled=True) for thing in things]


def _percent(chance: float) -> str:
    """Only certainty reads as 0% or 100%."""
    if chance < 0.005:
        return "<1%"
    return ">99%" if 0.995 <= chance < 1 - 1e-9 else f"{chance:.0%}"
