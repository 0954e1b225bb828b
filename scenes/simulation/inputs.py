"""What a watcher can do to a run. A run is a function of its scene, its seed and these."""

from dataclasses import dataclass
from typing import Literal

from world.parameters import Value, show


@dataclass(frozen=True)
class Retune:
    values: dict[str, Value]
    kind: Literal["retune"] = "retune"

    def __str__(self) -> str:
        return ", ".join(f"{key} = {show(value)}" for key, value in self.values.items())


@dataclass(frozen=True)
class Drag:
    animat: int
    x: float
    y: float
    kind: Literal["drag"] = "drag"

    def __str__(self) -> str:
        return f"dragged to ({self.x:.2f}, {self.y:.2f})"


@dataclass(frozen=True)
class Steer:
    """Shares of the top rates, from -1 to 1, for the human brain."""

    animat: int
    forward: float
    left: float
    kind: Literal["steer"] = "steer"


Input = Retune | Drag | Steer
