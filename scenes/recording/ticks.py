"""A tick as JSON. Within a segment, each message leaves out the fields that have not changed."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np

from animats.sensors import recorded_channels
from scenes.simulation.frame import Frame
from world.core.percepts import BrainStatus, Gauge
from world.overlays import Graph, Prop, Thing

Fields = dict[str, Any]

_CHANNELS = {channel.name: channel for channel in recorded_channels()}
_ARRAYS: dict[str, type] = {
    "poses": np.float64,
    "crates": np.float64,
    **{channel.name: channel.dtype for channel in recorded_channels()},
    "requests": np.float64,
    "commands": np.float64,
    "speeds": np.float64,
}

_NUMBERS = {"type": "array", "items": {"type": ["number", "null"]}}
_SWITCHES = {"type": "array", "items": {"type": "boolean"}}
_PER_WHISKER = [name for name, channel in _CHANNELS.items() if channel.per_whisker]
_TABLE = {"type": "array", "items": _NUMBERS}
SCHEMA = {
    "title": "animats.Tick",
    "type": "object",
    "properties": {
        "tick": {"type": "integer"},
        **dict.fromkeys(("poses", "crates", *_PER_WHISKER, "requests", "commands"), _TABLE),
        **dict.fromkeys(("speeds", "firing"), _NUMBERS),
        **{
            name: _SWITCHES if channel.dtype is np.bool_ else _NUMBERS
            for name, channel in _CHANNELS.items()
            if not channel.per_whisker
        },
        "reason": {"type": "array", "items": {"type": "string"}},
        "action": {"type": "string"},
    },
}
"""The fields that other tools can plot."""


def fields_of(frame: Frame, statuses: Sequence[BrainStatus]) -> Fields:
    """A thought's fields become lists with an entry for each animat."""
    arrays = vars(frame) | frame.readings
    fields: Fields = {name: arrays[name].tolist() for name in _ARRAYS}
    graph = frame.graph
    return fields | {
        "tick": frame.tick,
        "radius": frame.radius,
        "carried": frame.carried,
        "props": frame.props,
        "maze": graph and graph.links,
        "rooms": graph and (graph.labels, graph.here),
        "heading": [status.heading for status in statuses],
        "rules": [status.rules for status in statuses],
        "firing": [int(status.firing) for status in statuses],
        "memory": [status.memory for status in statuses],
        "gauges": [[(each.name, each.value, each.limit) for each in status.gauges] for status in statuses],
        "reason": [status.reason for status in statuses],
        "values": [status.values for status in statuses],
    }


def changes(fields: Fields, before: Mapping[str, Any]) -> Fields:
    return {key: value for key, value in fields.items() if key not in before or before[key] != value}


def revive(changed: Fields) -> Fields:
    """The fields of one message, with the program's own types in place of JSON's."""
    fields: Fields = changed | {
        name: np.array(changed[name], _ARRAYS[name]) for name in _ARRAYS.keys() & changed
    }
    if "crates" in fields:
        fields["crates"] = fields["crates"].reshape(-1, 4)
    if "props" in fields:
        fields["props"] = props_from(fields["props"])
    if fields.get("maze"):
        fields["maze"] = tuple(map(tuple, fields["maze"]))
    return fields


def props_from(rows: Sequence[Sequence[Any]]) -> tuple[Prop, ...]:
    return tuple(Prop(Thing(thing), *rest) for thing, *rest in rows)


def frame_from(fields: Fields, selected: int) -> Frame:
    rooms = fields["rooms"]
    return Frame(
        **{
            name: fields[name] for name in (*_ARRAYS.keys() - _CHANNELS, "tick", "radius", "carried", "props")
        },
        readings={name: fields[name] for name in _CHANNELS if name in fields},
        selected=selected,
        status=status_from(fields, selected),
        graph=Graph(tuple(rooms[0]), tuple(fields["maze"]), rooms[1]) if rooms else None,
    )


def status_from(fields: Fields, animat: int) -> BrainStatus:
    return BrainStatus(
        rules=tuple(fields["rules"][animat]),
        gauges=tuple(Gauge(*gauge) for gauge in fields["gauges"][animat]),
        **{name: fields[name][animat] for name in ("firing", "memory", "heading", "reason", "values")},
    )
