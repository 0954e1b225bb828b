"""What joins a game's rules to scenes and bodies."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from numbers import Integral
from typing import Any, Generic, TypeVar

from animats.executors.base import ExecutorFactory
from scenes.measures.info import MeasureInfo
from world.core.errors import UserError, unknown
from world.formats.map_file import MapFile
from world.game import Embodiment, Game
from world.overlays import Overlay
from world.parameters import Parameter, Settings, Value

Measured = Mapping[str, float | bool | None]
Played = TypeVar("Played", bound=Game[Any, Any])


@dataclass(frozen=True)
class GameKind(Generic[Played]):
    parameters: tuple[Parameter[Value], ...]
    start: Callable[[Settings, int, MapFile | None], Played]
    """A new game, by seed."""
    embodiment: Callable[[Played, Settings], Embodiment]
    executor: ExecutorFactory
    overlay_of: Callable[[Any, Settings, float, float], Overlay]
    """A planner's beliefs in metres when it has no walker to draw them, given x and y of the start."""
    action_from: Callable[[Played, Any], object]
    """The action that a user's code or a remote agent means, if it is legal now. Raises UserError if not."""
    name_of: Callable[[Played, Any], str]
    """An action in words."""
    measures: Callable[[Played, Any], Measured]
    """What a result holds beside the actions and the score, given the game and its planner."""
    measure_info: Mapping[str, MeasureInfo]
    """Of those measures."""
    lowest_score: Callable[[Settings, MapFile | None, int], float]
    """A score that no game of this many actions falls below. A failed run counts as this."""
    action_values: Callable[[Any], dict[str, float]] = field(default=lambda planner: {})
    """What a planner expects from each action, when it has no walker to tell of that."""
    shortfall: Callable[[Played], str] = field(default=lambda game: "")
    """One sentence on what a game that ended as done has left undone, or "" if its score says it all."""
    maps_have_floors: bool = True
    """Whether a game from a map file can be played with a body."""


def number_of(action: object, names: Sequence[str]) -> int:
    """The number of an action that is given by its name or its number."""
    if isinstance(action, str):
        if action in names:
            return names.index(action)
        raise unknown("action", action[:40], names)
    if isinstance(action, bool) or not (isinstance(action, Integral) and 0 <= int(action) < len(names)):
        raise UserError(f"an action is a name, such as '{names[0]}', or a number below {len(names)}")
    return int(action)
