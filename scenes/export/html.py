"""One web page that plays a clip, and needs nothing else."""

import json
import zlib
from base64 import b64encode
from html import escape
from importlib.resources import files
from pathlib import Path
from string import Template
from typing import TextIO

from scenes.export import words
from scenes.export.clip import Clip
from scenes.export.reel import Reel
from scenes.export.survey import legend_of
from scenes.picture import palette
from scenes.picture.camera import Camera
from scenes.picture.legend import Entry, swatch
from scenes.picture.lettering import FAMILIES, printable
from scenes.picture.outlines import css
from scenes.picture.svg import Drawing

_BELIEF_BYTES = 2_500_000
_TIMELINE_PLACES = 200
_SPEEDS = (0.25, 0.5, 1, 2, 4, 8, 16, 32, 64)
_COLOURS = ("BACKDROP", "PANEL", "WELL", "INK", "DIM_INK", "ACCENT", "AMBER", "ALARM", "GOAL")


class _Stream:
    """Lines of JSON, which go into the page deflated and in base 64. So no name in them can be markup."""

    def __init__(self, page: TextIO, name: str) -> None:
        self._page, self._name, self._compressor = page, name, zlib.compressobj()
        self.lines = self.size = 0

    def add(self, value: object) -> None:
        self.lines += 1
        self._write(self._compressor.compress(json.dumps(value, separators=(",", ":")).encode() + b"\n"))

    def close(self) -> None:
        self._write(self._compressor.flush())

    def _write(self, deflated: bytes) -> None:
        if deflated:
            self.size += len(deflated)
            text = b64encode(deflated).decode()
            self._page.write(f'<script type="text/plain" class="{self._name}">{text}</script>\n')


def write(clip: Clip, path: Path) -> None:
    with path.open("w", encoding="utf-8") as page:
        write_page(clip, page)


def write_page(clip: Clip, page: TextIO) -> None:
    """Beliefs can be large, so they are renewed only as often as an even share of their bytes allows."""
    reel, recording = Reel(clip), clip.recording
    page.write(_markup(clip, reel.stride))
    frames, beliefs = _Stream(page, "frames"), _Stream(page, "beliefs")
    frames.add(reel.opening())
    shown = None
    for tick in clip.counted(reel.ticks):
        frame, allowed = reel.frame(tick), _BELIEF_BYTES * frames.lines / len(reel.ticks)
        believed = recording.overlay(tick), recording.frame(tick).graph
        if believed != shown and (beliefs.size <= allowed or tick == clip.last):
            beliefs.add(reel.beliefs(*believed))
            shown = believed
        frames.add(frame | {"beliefs": beliefs.lines - 1})
    frames.close()
    beliefs.close()
    page.write(f"<script>\n{_asset('painter.js')}\n{_asset('player.js')}</script>\n</body>\n</html>\n")


def _asset(name: str) -> str:
    return files(__package__).joinpath("player", name).read_text(encoding="utf-8")


def _text(value: object) -> str:
    return escape(printable(str(value)))


def _markup(clip: Clip, stride: int) -> str:
    recording = clip.recording
    colours = "".join(f"--{name.lower()}: {css(getattr(palette, name))}; " for name in _COLOURS)
    notes = [recording.billing.about, f"This page shows {words.span(recording, clip.first, clip.last)}."]
    if stride > 1:
        notes[-1] += f" To stay small, it holds one tick in {stride}."
    return Template(_asset("page.html")).substitute(
        title=_text(recording.billing.caption),
        style=f":root {{ {colours}--lettering: {FAMILIES}; }}\n{_asset('page.css')}",
        notes="".join(f"<p>{_text(note)}</p>" for note in notes if note),
        legend="".join(map(_legend_item, legend_of(clip))),
        ending=_text(words.ending(recording) or "Stopped before the end"),
        result="".join(f"<dt>{_text(name)}</dt><dd>{_text(value)}</dd>" for name, value in _result(clip)),
        marks="".join(_marks(clip)),
        first=clip.first,
        last=clip.last,
        speeds="".join(
            f'<option value="{speed:g}"{" selected" * (speed == clip.speed)}>{speed:g}×</option>'
            for speed in sorted({*_SPEEDS, clip.speed})
        ),
    )


def _legend_item(entry: Entry) -> str:
    drawing = Drawing(18, 18, None)
    drawing.paint(swatch(entry, 9, 9), Camera())
    return f"<li>{drawing.markup()}{_text(entry.name)}</li>"


def _result(clip: Clip) -> list[tuple[str, object]]:
    """The names are left out, since they may hold the folders of whoever made the recording."""
    return [
        (name.replace("_", " "), f"{round(value, 3):.10g}" if isinstance(value, float) else value)
        for name, value in (clip.recording.result or {}).items()
        if value is not None and name not in ("scene", "map", "brain", "seed", "outcome")
    ]


def _marks(clip: Clip) -> list[str]:
    """One for each place on the timeline, where a rarer event hides a collision."""
    span, clock = max(clip.last - clip.first, 1), clip.recording.billing.clock
    events = sorted(clip.events, key=lambda event: event.kind != "collision")
    places = {(event.tick - clip.first) * _TIMELINE_PLACES // span: event for event in events}
    return [
        f'<button class="{_text(event.kind)}" data-tick="{event.tick}" tabindex="-1" '
        f'style="left: {(event.tick - clip.first) / span:.2%}" '
        f'title="{clock(event.tick)}: {_text(f"{event.kind}: {event.text}")}"></button>'
        for _, event in sorted(places.items())
    ]
