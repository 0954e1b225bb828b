"""A scene: a world, a brain and their settings, ready to be run with any seed."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property
from pathlib import Path

from animats import body, population, whiskers
from animats.brain import BrainKind
from scenes.layout import Layout
from world import formats, generators, placement
from world.errors import located
from world.parameters import Parameter, Settings, Value, check_values
from world.placement import Placement
from world.terrain import Terrain
from world.tiles import board, moves
from world.tiles.board import Board, generate_board
from world.tiles.terrains import board_from, embody

COMMON_PARAMETERS: tuple[Parameter[Value], ...] = (
    *population.PARAMETERS,
    *generators.PARAMETERS,
    formats.SCALE,
    *placement.PARAMETERS,
)
GAME_PARAMETERS: tuple[Parameter[Value], ...] = (*population.PARAMETERS, *board.PARAMETERS, *moves.PARAMETERS)


@dataclass(frozen=True, eq=False)
class Scene:
    name: str
    brain: BrainKind
    spec: str
    """The brain as the user typed it."""
    ticks: int
    measures: tuple[str, ...]
    about: str = ""
    game: str = ""
    """The name of the game whose board is the world, or nothing if the world is free-form."""
    abstract: bool = False
    """Whether the game is played without a body."""
    ticks_per_square_metre: float = 0
    """Raises the tick limit in a world with much floor."""
    seed: int = 0
    """The seed to run when none is asked for."""
    map: Path | None = None
    layout: Layout = field(default_factory=Layout)
    settings: Settings = field(default_factory=Settings)
    maps_read: dict[tuple[Path, float, float], Terrain] = field(default_factory=dict, repr=False)
    """By file, scale and radius. Every variant of a scene shares this, so that a map is read once."""

    @property
    def parameters(self) -> tuple[Parameter[Value], ...]:
        return (*self.brain.parameters, *(GAME_PARAMETERS if self.game else COMMON_PARAMETERS))

    def with_values(self, given: Mapping[str, object]) -> "Scene":
        """The scene with some parameters changed. Values may be text as typed."""
        return replace(
            self, settings=whiskers.apply_changes(self.settings, check_values(given, self.parameters))
        )

    def place(self, seed: int) -> Placement:
        """The world for a seed. It does not depend on the brain."""
        if self.game:
            return embody(self.board(seed), self.settings[body.RADIUS])
        terrain = self.fixed_terrain or self._laid_out(generators.generate(self.settings, seed))
        with located(self.map or self.name):
            return placement.place(terrain, self.settings, self.settings[body.RADIUS], seed)

    def board(self, seed: int) -> Board:
        terrain = self.fixed_terrain if self.map else None
        with located(self.map or self.name):
            return (
                board_from(terrain, self.settings, seed) if terrain else generate_board(self.settings, seed)
            )

    @cached_property
    def fixed_terrain(self) -> Terrain | None:
        """The terrain, if it is the same for every seed."""
        if self.map:
            key = self.map, self.settings[formats.SCALE], self.settings[body.RADIUS]
            if key not in self.maps_read:
                self.maps_read[key] = formats.read_map(*key)
            return self._laid_out(self.maps_read[key])
        if self.settings[generators.GENERATOR] == "empty":
            return self._laid_out(generators.generate(self.settings, 0))
        return None

    def _laid_out(self, base: Terrain) -> Terrain:
        with located(self.map or self.name):
            return self.layout.laid_over(base)
