"""A legend of just what a picture of a run shows."""

from dataclasses import replace

import numpy as np

from scenes.frame import Frame
from scenes.picture import palette
from scenes.picture.legend import Entry
from scenes.picture.overlay_view import overlay_legend
from scenes.picture.prop_view import prop_shapes
from scenes.picture.shapes import Strokes
from scenes.scenery import Scenery
from world.overlays import Overlay, Prop, Thing
from world.percepts import Touch

_PICTURED = Thing.HOME, Thing.PIT, Thing.ENEMY, Thing.DEAD_ENEMY, Thing.ITEM, Thing.PREY
_SIGNS = Thing.BREEZE, Thing.STENCH, Thing.GLIMMER
_SYMBOL_PIXELS = 13


def key_to(scenery: Scenery, frame: Frame, overlay: Overlay | None) -> list[Entry]:
    terrain, things = scenery.terrain, {prop.thing for prop in frame.props}
    entries = [
        Entry(name, colour, filled=True)
        for name, colour, is_there in (
            ("goal", palette.GOAL.faded(0.6).over(palette.FLOOR), not scenery.goal.is_empty),
            ("drop", palette.DROP_HATCHING, not terrain.drops.is_empty),
            ("blurry zone", palette.BLUR.faded(0.4).over(palette.FLOOR), not terrain.blurry.is_empty),
            ("crate", palette.CRATE, len(frame.crates)),
        )
        if is_there
    ]
    entries += [_symbol(thing) for thing in _PICTURED if thing in things]
    if Thing.DOOR in things:
        entries.append(Entry("door", palette.HOME))
    if frame.graph:
        overlay = overlay or Overlay()
        entries += overlay_legend([overlay, replace(overlay, graph=frame.graph)], exact=True)
    elif overlay:
        entries += overlay_legend([overlay], exact=True)
    entries = [_symbol(Thing(entry.name)) if entry.name in _SIGNS else entry for entry in entries]
    return entries + [
        Entry(f"whisker on {touch.name.lower()}", colour)
        for touch, colour in palette.WHISKERS.items()
        if touch != Touch.NOTHING and (frame.touched == touch).any()
    ]


def _symbol(thing: Thing) -> Entry:
    """Its own figure, fitted to a swatch."""
    parts = [shape for shape in prop_shapes([Prop(thing, 0, 0)]) if isinstance(shape, Strokes)]
    reaches = np.concatenate(
        [part.lines.reshape(-1, 2) + side * part.width / 2 for part in parts for side in (-1, 1)]
    )
    middle = np.tile((reaches.min(axis=0) + reaches.max(axis=0)) / 2, 2)
    zoom = _SYMBOL_PIXELS / np.ptp(reaches, axis=0).max()
    symbol = (replace(part, lines=(part.lines - middle) * zoom, width=part.width * zoom) for part in parts)
    return Entry(thing.value.replace("_", " "), palette.INK, symbol=tuple(symbol))
