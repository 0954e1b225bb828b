"""A legend of just what a picture of a run shows."""

from dataclasses import replace

from scenes.frame import Frame
from scenes.picture import palette
from scenes.picture.legend import Entry
from scenes.picture.overlay_view import overlay_legend
from scenes.picture.prop_view import prop_shapes
from scenes.picture.shapes import Strokes
from scenes.scenery import Scenery
from world.overlays import Overlay, Prop, Thing
from world.percepts import Touch

_SYMBOL_SIZES = {
    Thing.HOME: 24,
    Thing.PIT: 22,
    Thing.ENEMY: 24,
    Thing.DEAD_ENEMY: 24,
    Thing.ITEM: 32,
    Thing.PREY: 24,
}
"""The side in pixels of the square in which each thing comes out as large as a swatch."""


def key_to(scenery: Scenery, frame: Frame, overlay: Overlay | None) -> list[Entry]:
    terrain, things = scenery.terrain, {prop.thing for prop in frame.props}
    entries = [
        Entry(name, colour, filled=True)
        for name, colour, is_there in (
            ("goal", palette.GOAL.faded(0.6).over(palette.FLOOR), not scenery.goal.is_empty),
            ("drop", palette.DROP, not terrain.drops.is_empty),
            ("blurry zone", palette.BLUR.faded(0.4).over(palette.FLOOR), not terrain.blurry.is_empty),
            ("crate", palette.CRATE, len(frame.crates)),
        )
        if is_there
    ]
    entries += [_symbol(thing, size) for thing, size in _SYMBOL_SIZES.items() if thing in things]
    if Thing.DOOR in things:
        entries.append(Entry("door", palette.HOME))
    if frame.graph:
        overlay = overlay or Overlay()
        entries += overlay_legend([overlay, replace(overlay, graph=frame.graph)], exact=True)
    elif overlay:
        entries += overlay_legend([overlay], exact=True)
    return entries + [
        Entry(f"whisker on {touch.name.lower()}", colour)
        for touch, colour in palette.WHISKERS.items()
        if touch != Touch.NOTHING and (frame.touched == touch).any()
    ]


def _symbol(thing: Thing, size: float) -> Entry:
    strokes = [shape for shape in prop_shapes([Prop(thing, 0, 0, size)]) if isinstance(shape, Strokes)]
    return Entry(thing.value.replace("_", " "), palette.INK, symbol=tuple(strokes))
