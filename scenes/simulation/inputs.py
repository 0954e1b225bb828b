"""What a user can do to a run while watching it. A run is a function of its scene, its seed and these."""

from dataclasses import dataclass
from typing import Literal

from world.parameters import Value, show


@dataclass(frozen=True)
class Retune:
    """New values for live parameters, by key."""

    values: dict[str, Value]
    kind: Literal["retune"] = "retune"

    def __str__(self) -> str:
        return ", ".join(f"{key} = {show(value)}" for key, value in self.values.items())


@dataclass(frozen=True)
class Drag:
    """An animat moved by hand to x, y."""

    animat: int
    x: float
    y: float
    kind: Literal["drag"] = "drag"

    def __str__(self) -> str:
        return f"dragged to ({self.x:.2f}, {self.y:.2f})"


@dataclass(frozen=True)
class Steer:
    """A command for the human brain, as shares of the top rates from -1 to 1."""

    animat: int
    forward: float
    left: float
    kind: Literal["steer"] = "steer"


Input = Retune | Drag | Steer
