"""What a planner thinks may lie in each place, as a heat map."""

from collections import defaultdict
from collections.abc import Iterable, Mapping
from typing import Literal

from scenes.picture import palette
from scenes.picture.legend import LegendEntry
from scenes.picture.shapes import Box, Colour, Shape, Text
from world.overlays import Prop, Thing

CHANCE_NAMES = {Thing.PIT: "pit", Thing.ENEMY: "enemy", Thing.ITEM: "gold", Thing.PREY: "prey"}
"""The things for which an overlay gives a probability, and their labels."""

_LABEL_HEIGHT = 0.092  # of a place's side, so that the two longest labels fit side by side
_LABEL_CORNERS: dict[Thing, tuple[float, float, Literal["left", "right"]]] = {
    Thing.PIT: (-0.44, 0.4, "left"),
    Thing.ENEMY: (-0.44, -0.4, "left"),
    Thing.ITEM: (0.44, 0.4, "right"),
    Thing.PREY: (-0.44, 0.4, "left"),
}


def chance_shapes(props: Iterable[Prop]) -> list[Shape]:
    """A heat map: a tinted tile at each place, labelled with the probability of each thing there."""
    places: dict[tuple[float, float, float], dict[Thing, float]] = defaultdict(dict)
    for prop in props:
        places[prop.x, prop.y, prop.size][prop.thing] = prop.chance
    # Probabilities spread over many places are all small, and would look alike on a fixed scale.
    scale = max([0.15, *(max(chances.values()) for chances in places.values())])
    shapes: list[Shape] = []
    for (x, y, size), chances in places.items():
        shapes.append(Box(x, y, 0.97 * size, 0.97 * size, _heat_colour(chances, scale), 0.03 * size))
        for thing, chance in chances.items():
            (across, up, align), label = _LABEL_CORNERS[thing], f"{CHANCE_NAMES[thing]} {_percent(chance)}"
            colour = {Thing.PREY: palette.BACKDROP, Thing.ITEM: palette.ITEM}.get(thing, palette.WHITE)
            height = _LABEL_HEIGHT * size
            shapes.append(Text(x + across * size, y + up * size, label, colour, 14, align, height=height))
    return shapes


def _heat_colour(chances: Mapping[Thing, float], scale: float) -> Colour:
    """The colour of a tile. Dangers mix their colours into a dark tile; other things tint the ground."""
    pit, enemy = chances.get(Thing.PIT, 0), chances.get(Thing.ENEMY, 0)
    if not pit + enemy:
        thing, chance = next(iter(chances.items()))
        return palette.HEAT[thing].faded(0.8 * chance / scale)
    glow = palette.HEAT[Thing.PIT].blend(palette.HEAT[Thing.ENEMY], enemy / (pit + enemy))
    return palette.WELL.blend(glow, pit + enemy - pit * enemy).faded(0.94)


def chance_legend(things: Iterable[Thing]) -> list[LegendEntry]:
    return [
        LegendEntry(f"chance of {CHANCE_NAMES[thing]}", palette.HEAT[thing], filled=True) for thing in things
    ]


def _percent(chance: float) -> str:
    """A probability as a percentage. Rounding never makes it read as 0% or 100%."""
    if chance < 0.005:
        return "<1%"
    return ">99%" if 0.995 <= chance < 1 - 1e-9 else f"{chance:.0%}"
