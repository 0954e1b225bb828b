"""Simulating a recorded run again, to find the first tick that comes out differently."""

from collections import deque
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import NamedTuple

import numpy as np
from pydantic_core import from_json

from animats.custom.puppets import Puppet, PuppetPlanner
from animats.sensors import recorded_channels
from scenes.bundle import scene_from
from scenes.episode import puppet_of, with_puppet
from scenes.inputs import Input, Retune
from scenes.recording.container import as_json
from scenes.recording.reader import Recording
from scenes.recording.recorder import tick_fields
from scenes.recording.ticks import Fields, revive
from scenes.roster import default_brain
from scenes.scenery import Scenery
from scenes.take import BodyTake, Take
from world.errors import UserError

_READINGS = [channel.name for channel in recorded_channels() if not channel.constant]
_COMPARED = ("poses", "crates", *_READINGS, "requests", "commands", "firing", "props")
"""What happened, and not how it was worded."""
_NAMES = ("scene", "map", "brain")
_CUT_OFF = ("interrupted", "timeout")  # 0.2.0 gave the second for both
_ENDING = ("outcome", "reason")


class Difference(NamedTuple):
    tick: int
    what: str


def first_difference(
    recording: Recording, progress: Callable[[float], None] = lambda ticks: None
) -> Difference | None:
    """None if every tick, and the result, is the same to the last bit."""
    with TemporaryDirectory() as folder:
        try:
            take = _take_of(recording, Path(folder))
            found = _simulate(recording, take, progress)
            if found and recording.billing.map and (part := _reread_part(recording.scenery, take.scenery)):
                return found._replace(what=f"{found.what}, since its map now gives {part}")
            return found
        except UserError as error:
            cause = str(error).replace(f"{folder}/", "").removeprefix(f"{recording.path}: ")
            raise UserError(f"{recording.path}: {cause}") from None


def _take_of(recording: Recording, folder: Path) -> Take:
    """The decisions of a user's code or a remote agent are played back from the recording."""
    billing = recording.billing
    if not recording.foreign:
        return Take.of(scene_from(recording.bundle, folder, billing.abstract), billing.seed)
    if recording.first:
        raise UserError("it began in mid-run, so it lacks the earlier decisions of its brain")
    scene = scene_from(recording.bundle, folder, billing.abstract, default_brain(billing.game))
    take = Take.of(with_puppet(scene), billing.seed)
    if isinstance(puppet := puppet_of(take), PuppetPlanner):
        puppet.choose = partial(next, _chosen_actions(recording), None)
    return take


def _reread_part(then: Scenery | None, now: Scenery | None) -> str | None:
    """A recording holds its map's file, which a later release may read in another way."""
    if not (then and now and then.terrain.grid and now.terrain.grid):
        return None
    if not np.array_equal(then.terrain.grid.free, now.terrain.grid.free):
        return "other walls"
    if then.terrain.grid.resolution != now.terrain.grid.resolution:
        return "another scale"
    if not np.array_equal(then.starts, now.starts):
        return "another start"
    return None if then.goal.equals_exact(now.goal, 1e-9) else "another goal"


def _chosen_actions(recording: Recording) -> Iterator[object]:
    seen = 0
    for tick in range(recording.last + 1):
        count, action = recording.fields(tick)["chosen"]
        if count > seen:
            seen = count
            yield action


def _simulate(recording: Recording, take: Take, progress: Callable[[float], None]) -> Difference | None:
    inputs = deque(recording.inputs)
    for _ in range(recording.inputs_before):
        before, given = inputs.popleft()
        while take.ticks < before and not take.result:
            take.tick()
        _apply(given, take)
    while True:
        if take.ticks >= recording.first and (what := _differing(recording.fields(take.ticks), take)):
            return Difference(take.ticks, what)
        if take.ticks == recording.last:
            break
        if take.result:
            return Difference(take.ticks + 1, f"the run has already ended, as '{take.result['outcome']}'")
        while inputs and inputs[0][0] <= take.ticks:
            _apply(inputs.popleft()[1], take)
        if recording.foreign and isinstance(puppet := puppet_of(take), Puppet):
            puppet.commands[:] = recording.fields(take.ticks + 1)["requests"]
        take.tick()
        progress(1)
    # Only its brain knows that a run is done, and only its user that it was cut off.
    was_cut_off = not take.result and (recording.result or {}).get("outcome") in _CUT_OFF
    result, excused = take.stop(), (*_NAMES, *(_ENDING if recording.foreign or was_cut_off else ()))
    for key, value in (recording.result or {}).items():
        if key not in excused and result.get(key) != value:
            return Difference(take.ticks, f"the result's {key} is {result.get(key)}, and was {value}")
    return None


def _apply(given: Input, take: Take) -> None:
    if not (isinstance(take, BodyTake) and (isinstance(given, Retune) or 0 <= given.animat < take.animats)):
        raise UserError("the recording is corrupt (an input does not fit its scene)")
    take.apply(given)


def _differing(recorded: Fields, take: Take) -> str | None:
    simulated = revive(from_json(as_json(tick_fields(take, take.frame()))))
    for name in filter(recorded.__contains__, _COMPARED):  # an older recording lacks newer sensors
        now, then = simulated[name], recorded[name]
        if not isinstance(now, np.ndarray):
            if now != then:
                return f"{name} differ"
        elif now.shape != then.shape:
            return f"{name} differ in number"
        elif not np.array_equal(now, then, equal_nan=now.dtype.kind == "f"):
            return f"{name} differ by up to {np.nanmax(abs(now.astype(float) - then)):.3g}"
    return None
