"""What a planner thinks may lie in each place, as a heat map."""

from collections import defaultdict
from collections.abc import Iterable

from scenes.picture import palette
from scenes.picture.legend import Entry
from scenes.picture.shapes import Box, Shape, Text
from world.overlays import Prop, Thing

CHANCES = {Thing.PIT: "pit", Thing.ENEMY: "enemy", Thing.ITEM: "gold", Thing.PREY: "prey"}
"""The things that an overlay gives a chance for."""

_LINE = 0.125  # of a place's side


def chance_shapes(props: Iterable[Prop]) -> list[Shape]:
    places = defaultdict(list)
    for prop in props:
        places[prop.x, prop.y, prop.size].append(prop)
    shapes: list[Shape] = []
    for (x, y, size), here in places.items():
        # Side by side, so that a likely pit does not hide a likely enemy.
        heated = [prop for prop in here if prop.thing is not Thing.ITEM] or here
        width = 0.96 * size / len(heated)
        for number, prop in enumerate(heated):
            colour = palette.HEAT[prop.thing].faded(0.85 * prop.chance**0.7)
            shapes.append(Box(x - 0.48 * size + (number + 0.5) * width, y, width, 0.96 * size, colour))
        for line, prop in enumerate(here):
            words, top = f"{CHANCES[prop.thing]} {_percent(prop.chance)}", y + size * (0.39 - line * _LINE)
            ink = palette.BACKDROP if prop.thing is Thing.PREY else palette.WHITE
            shapes.append(Text(x - 0.44 * size, top, words, ink, 14, height=_LINE * size * 0.95))
    return shapes


def chance_legend(things: Iterable[Thing]) -> list[Entry]:
    return [Entry(f"chance of {CHANCES[thing]}", palette.HEAT[thing], filled=True) for thing in things]


def _percent(chance: float) -> str:
    """Only certainty reads as 0% or 100%."""
    if chance < 0.005:
        return "<1%"
    return ">99%" if 0.995 <= chance < 1 - 1e-9 else f"{chance:.0%}"
