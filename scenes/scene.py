"""A scene: a world, a brain and their settings, ready to be run with any seed."""

from collections.abc import Mapping
from contextlib import nullcontext
from dataclasses import dataclass, field, replace
from functools import cached_property
from pathlib import Path
from typing import Any

from animats import body, population
from animats.brain import BrainKind
from animats.sensors import whiskers
from scenes.games import GAMES
from scenes.layout import Layout
from scenes.map_file import MapFile, Readings, log_reading
from world import formats, generators, placement
from world.errors import located
from world.formats.options import PIXEL_PARAMETERS, SCALE, PixelOptions
from world.games import Game
from world.parameters import Parameter, Settings, Value, check_values
from world.placement import Placement
from world.terrain import Terrain

COMMON_PARAMETERS: tuple[Parameter[Value], ...] = (
    *population.PARAMETERS,
    *generators.PARAMETERS,
    SCALE,
    *PIXEL_PARAMETERS,
    *placement.PARAMETERS,
)


@dataclass(frozen=True, eq=False)
class Scene:
    name: str
    brain: BrainKind
    spec: str
    """The brain as the user typed it."""
    ticks: int
    measures: tuple[str, ...]
    about: str = ""
    rivals: tuple[str, ...] = ()
    """The brains that are compared when none is asked for."""
    game: str = ""
    """The name of the game that is played, or nothing if the world is free-form."""
    abstract: bool = False
    """Whether the game is played without a body."""
    ticks_per_square_metre: float = 0
    """Raises the tick limit in a world with much floor."""
    seed: int = 0
    """The seed to run when none is asked for."""
    map: Path | None = None
    layout: Layout = field(default_factory=Layout)
    settings: Settings = field(default_factory=Settings)
    readings: Readings = field(default_factory=dict, repr=False)

    @property
    def parameters(self) -> tuple[Parameter[Value], ...]:
        if self.game:
            return (*self.brain.parameters, *population.PARAMETERS, *GAMES[self.game].parameters)
        return (*self.brain.parameters, *COMMON_PARAMETERS)

    @property
    def values(self) -> dict[str, Value]:
        """Every parameter's, by key."""
        return {parameter.key: self.settings[parameter] for parameter in self.parameters}

    @property
    def map_name(self) -> str | None:
        return str(self.map) if self.map else None

    @property
    def map_file(self) -> MapFile | None:
        return MapFile(self.map, self.readings) if self.map else None

    @property
    def has_floor(self) -> bool:
        """Whether its world is a place, which a body can walk and a picture can show."""
        return not (self.game and self.map) or GAMES[self.game].maps_have_floors

    def with_values(self, given: Mapping[str, object]) -> "Scene":
        """The scene with some parameters changed. Values may be text as typed."""
        return replace(
            self, settings=whiskers.apply_changes(self.settings, check_values(given, self.parameters))
        )

    def place(self, seed: int) -> Placement:
        """The free-form world for a seed. It does not depend on the brain."""
        terrain = self.fixed_terrain or self._generated(seed)
        with located(self.map or self.name):
            return placement.place(terrain, self.settings, self.settings[body.RADIUS], seed)

    def start(self, seed: int) -> Game[Any, Any]:
        """A new game for a seed. It does not depend on the brain."""
        with nullcontext() if self.map else located(self.name):  # a map's faults name the map
            game: Game[Any, Any] = GAMES[self.game].start(self.settings, seed, self.map_file)
        return game

    @cached_property
    def fixed_terrain(self) -> Terrain | None:
        """The terrain, if it is the same for every seed."""
        if file := self.map_file:
            sizes = self.settings[SCALE], self.settings[body.RADIUS]
            terrain = file.read(formats.read_map, *sizes, PixelOptions.of(self.settings))
            log_reading(file.path, terrain)
            return self._laid_out(terrain)
        if self.settings[generators.GENERATOR] == "empty":
            return self._laid_out(generators.generate(self.settings, 0))
        return None

    def _generated(self, seed: int) -> Terrain:
        """A generator knows nothing of the layout, so its own start may be in the way."""
        terrain = self._laid_out(generators.generate(self.settings, seed))
        if not self.layout.model_fields_set or self.layout.starts or self.layout.start_lattice:
            return terrain
        return placement.without_blocked_starts(terrain, self.settings, self.settings[body.RADIUS])

    def _laid_out(self, base: Terrain) -> Terrain:
        with located(self.map or self.name):
            return self.layout.laid_over(base)
