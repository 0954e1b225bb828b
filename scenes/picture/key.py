"""A legend of just what a picture of a run shows."""

from dataclasses import replace

import numpy as np

from scenes.frame import Frame
from scenes.picture import palette
from scenes.picture.legend import LegendEntry
from scenes.picture.overlay_view import overlay_legend
from scenes.picture.prop_view import prop_shapes
from scenes.picture.shapes import Strokes
from scenes.scenery import Scenery
from world.overlays import Overlay, Prop, Thing
from world.percepts import Touch

_PROPS_WITH_SYMBOLS = Thing.HOME, Thing.PIT, Thing.ENEMY, Thing.DEAD_ENEMY, Thing.ITEM, Thing.PREY
_SIGNS_WITH_SYMBOLS = Thing.BREEZE, Thing.STENCH, Thing.GLIMMER
_SYMBOL_PIXELS = 13


def frame_legend(scenery: Scenery, frame: Frame, overlay: Overlay | None) -> list[LegendEntry]:
    """The entries for exactly what the picture of this frame shows."""
    terrain, things = scenery.terrain, {prop.thing for prop in frame.props}
    entries = [
        LegendEntry(name, colour, filled=True)
        for name, colour, present in (
            ("goal", palette.GOAL.faded(0.6).over(palette.FLOOR), not scenery.goal.is_empty),
            ("drop", palette.DROP_HATCHING, not terrain.drops.is_empty),
            ("blurry zone", palette.BLUR.faded(0.4).over(palette.FLOOR), not terrain.blurry.is_empty),
            ("crate", palette.CRATE, len(frame.crates)),
        )
        if present
    ]
    entries += [_prop_entry(thing) for thing in _PROPS_WITH_SYMBOLS if thing in things]
    if Thing.DOOR in things:
        entries.append(LegendEntry("door", palette.HOME))
    if frame.graph:
        overlay = overlay or Overlay()
        entries += overlay_legend([overlay, replace(overlay, graph=frame.graph)], exact=True)
    elif overlay:
        entries += overlay_legend([overlay], exact=True)
    entries = [
        _prop_entry(Thing(entry.name)) if entry.name in _SIGNS_WITH_SYMBOLS else entry for entry in entries
    ]
    return entries + [
        LegendEntry(f"whisker on {touch.name.lower()}", colour)
        for touch, colour in palette.WHISKERS.items()
        if touch != Touch.NOTHING and (frame.touched == touch).any()
    ]


def _prop_entry(thing: Thing) -> LegendEntry:
    """An entry whose symbol is the prop's own drawing, scaled to fit a swatch."""
    parts = [shape for shape in prop_shapes([Prop(thing, 0, 0)]) if isinstance(shape, Strokes)]
    extremes = np.concatenate(
        [part.lines.reshape(-1, 2) + side * part.width / 2 for part in parts for side in (-1, 1)]
    )
    middle = np.tile((extremes.min(axis=0) + extremes.max(axis=0)) / 2, 2)
    zoom = _SYMBOL_PIXELS / np.ptp(extremes, axis=0).max()
    symbol = (replace(part, lines=(part.lines - middle) * zoom, width=part.width * zoom) for part in parts)
    return LegendEntry(thing.value.replace("_", " "), palette.INK, symbol=tuple(symbol))
