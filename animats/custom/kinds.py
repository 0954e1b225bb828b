"""Users' brains and puppets, as kinds of brain. `walker` is given if the scene is a game."""

from dataclasses import replace
from functools import partial
from typing import NoReturn

from animats.brain import BrainKind
from animats.custom.adapters import BrainAdapter, PlayerAdapter, PopulationAdapter
from animats.custom.base import Brain, Player
from animats.custom.blame import BrainError
from animats.custom.modules import neighbours_of
from animats.custom.puppets import Puppet, PuppetPlanner
from animats.custom.source import Source, declared_by
from animats.planned.kinds import player_brain
from animats.planned.player import WalkerKind
from world.errors import UserError, located


def python_brain(source: Source, game: str, walker: WalkerKind | None) -> BrainKind:
    mind = source.load()
    with located(source.name):
        parameters = tuple(declared_by(mind).values())
        if issubclass(mind, Player):
            games = (mind.games,) if isinstance(mind.games, str) else mind.games
            if not walker or (games and game not in games):
                here = f"this scene's game is '{game}'" if game else "this scene needs a Brain, not a Player"
                raise UserError(f"it plays only {', '.join(games) or 'games'}, and {here}")
            kind = player_brain(source.name, parameters, partial(PlayerAdapter, source), walker)
        elif game:
            raise UserError(f"it steers a body, and does not play the game '{game}'; derive it from Player")
        else:
            adapter = BrainAdapter if issubclass(mind, Brain) else PopulationAdapter
            kind = BrainKind(source.name, parameters, partial(adapter, source))
    neighbours = tuple(neighbours_of(source.file).values()) if source.file else ()
    return replace(
        kind,
        origin="python",
        neighbours=neighbours,
        file=source.file,
        class_name=source.class_name,
        given=source.given,
    )


def puppet_brain(name: str, walker: WalkerKind | None) -> BrainKind:
    kind = player_brain(name, (), PuppetPlanner, walker) if walker else BrainKind(name, (), Puppet)
    return replace(kind, origin="outside")


def withheld_brain(name: str) -> BrainKind:
    """What stands in for a Python brain that only a scene file has named."""
    return BrainKind(name, (), _refuse, origin="withheld", class_name=Source.named(name).class_name)


def absent_brain(name: str, fault: str) -> BrainKind:
    """What stands in for a brain that cannot be run, such as one that failed to load. `fault` says why."""

    def fail(*arguments: object) -> NoReturn:
        raise BrainError(fault)

    return BrainKind(name, (), fail, planner=fail, origin="withheld", fault=fault)


def _refuse(streams: object) -> NoReturn:
    raise UserError("a scene file alone never loads code")
