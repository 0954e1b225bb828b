"""What every discrete game is."""

from typing import Literal, Protocol, TypeVar

Outcome = Literal["goal", "done", "blocked", "dead", "timeout", "interrupted"]

Cue = TypeVar("Cue", covariant=True)
Move = TypeVar("Move", contravariant=True)


class Game(Protocol[Cue, Move]):
    """One play of a game. Its player is shown `rules` once, then `percept` each turn, and nothing else."""

    actions: int
    score: float

    @property
    def rules(self) -> object:
        """Plain, frozen data."""

    @property
    def percept(self) -> Cue: ...

    @property
    def outcome(self) -> Outcome | None:
        """None until the game is over."""

    def act(self, action: Move, /) -> None: ...
