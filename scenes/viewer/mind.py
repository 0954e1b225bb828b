"""The panel that shows what the selected animat is thinking, and how the run is going."""

from collections.abc import Mapping, Sequence
from typing import cast

import numpy as np

from animats import body
from scenes.picture import palette
from scenes.picture.legend import Entry, legend
from scenes.picture.shapes import Strokes, Text, discs, panel, polyline
from scenes.viewer.column import Column, brief, shorten
from scenes.viewer.playback import PLOT_TICKS, Playback
from world.percepts import TICK, Gauge, Thought

_PLOT_HEIGHT = 96
_CURVES = (Entry("raw", palette.AMBER), Entry("smoothed", palette.ACCENT), Entry("actual", palette.DIM_INK))


def add_mind(column: Column, playback: Playback) -> None:
    thought = playback.frame.thought
    if thought.rules:
        _add_rules(column, thought)
    if thought.values:
        _add_action_values(column, thought.values)
    if thought.memory:
        column.heading("Working memory")
        _add_values(column, thought.memory)
    for gauge in thought.gauges:
        _add_gauge(column, gauge)
    if not playback.billing.abstract:
        _add_speed_plot(column, playback.speeds, cast(float, playback.settings[body.SPEED.key]))
    column.heading("Measures")
    for name, value in playback.survey.measures.items():
        if y := column.row(19):
            column.shapes += [
                Text(column.left, y, name, palette.DIM_INK, 12),
                Text(column.right, y, brief(value), palette.INK, 12, "right"),
            ]


def _add_rules(column: Column, thought: Thought) -> None:
    column.heading(thought.heading)
    for number, name in enumerate(thought.rules, 1):
        if y := column.row(22):
            firing = number - 1 == thought.firing
            if firing:
                column.shapes.append(
                    panel(column.left - 6, y - 10, column.right + 6, y + 10, palette.ACCENT, 5)
                )
            column.shapes += [
                Text(column.left, y, str(number), palette.PANEL if firing else palette.DIM_INK, 11),
                Text(
                    column.left + 20,
                    y,
                    shorten(name, column.right - column.left - 20),
                    palette.PANEL if firing else palette.INK,
                ),
            ]


def _add_action_values(column: Column, values: Mapping[str, float]) -> None:
    """Bars from the worst value to the best."""
    column.heading("Value of each action")
    worst, best = min(values.values()), max(values.values())
    left, room = column.left + 76, column.right - column.left - 126
    for name, value in values.items():
        if y := column.row(20):
            share = (value - worst) / (best - worst) if best > worst else 1.0
            colour = palette.ACCENT if value == best else palette.WALL
            column.shapes += [
                Text(column.left, y, shorten(name, 74, 12), palette.INK, 12),
                panel(left, y - 5, left + 3 + room * share, y + 5, colour, 2),
                Text(column.right, y, brief(value), palette.INK, 12, "right"),
            ]


def _add_values(column: Column, values: Mapping[str, float | bool | None]) -> None:
    """In two columns: numbers as they are, and flags as lamps."""
    items, width = list(values.items()), (column.right - column.left - 18) / 2
    for first in range(0, len(items), 2):
        if y := column.row(19):
            for (name, value), left in zip(
                items[first : first + 2], (column.left, column.right - width), strict=False
            ):
                room = width - (12 if isinstance(value, bool) else 40)
                column.shapes.append(Text(left, y, shorten(name, room, 12), palette.DIM_INK, 12))
                if isinstance(value, bool):
                    lamp = palette.ACCENT if value else palette.WELL
                    column.shapes.append(discs(np.array([left + width - 6, y]), lamp, 11))
                else:
                    column.shapes.append(Text(left + width, y, brief(value), palette.INK, 12, "right"))


def _add_gauge(column: Column, gauge: Gauge) -> None:
    if y := column.row(44):
        share = min(max(gauge.value / gauge.limit, 0), 1) if gauge.limit > 0 else 1.0
        end, colour = (
            column.left + share * (column.right - column.left),
            palette.ALARM if share == 1 else palette.AMBER,
        )
        column.shapes += [
            Text(column.left, y + 2, f"{gauge.name} counter".upper(), palette.DIM_INK, 11, bold=True),
            Text(
                column.right,
                y + 2,
                f"{brief(gauge.value)} of {brief(gauge.limit)}",
                palette.INK,
                12,
                "right",
            ),
            panel(column.left, y - 18, column.right, y - 10, palette.WELL, 4),
            panel(column.left, y - 18, end, y - 10, colour if share else palette.WELL, 4),
        ]


def _add_speed_plot(column: Column, speeds: Sequence[tuple[float, float, float]], top_speed: float) -> None:
    column.heading(f"Speed in m/s, last {PLOT_TICKS * TICK:.0f} s")
    if y := column.row(_PLOT_HEIGHT):
        history = np.array(speeds).reshape(-1, 3).clip(-top_speed, top_speed)
        lowest = -top_speed if (history < -0.1 * top_speed).any() else -0.1 * top_speed
        left, bottom, top = column.left + 30, y - _PLOT_HEIGHT / 2, y + _PLOT_HEIGHT / 2
        xs = np.linspace(left + 4, column.right - 4, PLOT_TICKS)[PLOT_TICKS - len(history) :]
        column.shapes.append(panel(left, bottom, column.right, top, palette.BACKDROP, 5))
        scale = (lowest, top_speed), (bottom + 4, top - 10)
        for level, at in zip((0, top_speed), np.interp((0, top_speed), *scale), strict=True):
            column.shapes += [
                Strokes(np.array([[left, at, column.right, at]]), palette.WELL, pixels=1),
                Text(left - 5, at, f"{level:.2g}", palette.DIM_INK, 11, "right"),
            ]
        for curve, pixels in ((2, 1.0), (0, 1.3), (1, 2.0)):
            points = np.column_stack([xs, np.interp(history[:, curve], *scale)])
            column.shapes.append(polyline(points, _CURVES[curve].colour, pixels))
    if y := column.row(22):
        column.shapes += legend(_CURVES, column.left + 30, y)
