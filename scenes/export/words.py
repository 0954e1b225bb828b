"""What exports say about a run."""

from scenes.recording.reader import Recording
from scenes.recording.ticks import Fields
from world.percepts import TICK


def fired_rule(fields: Fields, animat: int) -> str:
    firing = fields["firing"][animat]
    return str(fields["rules"][animat][firing]) if firing >= 0 else ""


def commentary(recording: Recording, tick: int) -> str:
    """The first animat's reason for what it does, or else the rule that fired. At the end, the ending."""
    if tick == recording.last and ending(recording):
        return ending(recording)
    fields = recording.fields(tick)
    return str(fields["reason"][0]) or fired_rule(fields, 0)


def standing(recording: Recording, tick: int) -> str:
    """The clock, after the score if there is one."""
    score = recording.measures(tick).get("score")
    return ("" if score is None else f"score {round(score, 2):.10g}  ·  ") + recording.billing.clock(tick)


def ending(recording: Recording) -> str:
    """How the recording ends, which is empty if it was stopped in mid-run."""
    if not recording.result:
        return "The recording was cut short" if recording.cut_short else ""
    return recording.billing.ending(str(recording.result["outcome"]))


def span(recording: Recording, first: int, last: int) -> str:
    if recording.billing.abstract:
        return f"actions {first} to {last}"
    return f"{first * TICK:.10g} to {last * TICK:.10g} s"
