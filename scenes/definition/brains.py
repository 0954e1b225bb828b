"""Which brains there are, and which of them fit a scene. `game` is "" for a free-form world."""

from pathlib import Path

from animats.brains.base import BrainFactory
from animats.brains.registry import BRAINS, find_brain
from planners.registry import GAME_PLANNERS
from world.core.errors import UserError, unknown


def brains_of(game: str) -> list[str]:
    return list(GAME_PLANNERS[game] if game else BRAINS)


def default_brain(game: str) -> str:
    return brains_of(game)[0] if game else "stalker"


def describe_all_brains() -> dict[str, str]:
    """A line about each, which names the games of those that play nothing else."""
    lines = {name: brain.about for name, brain in BRAINS.items()}
    for name in dict.fromkeys(
        name for players in GAME_PLANNERS.values() for name in players if name not in lines
    ):
        games = _games_of(name)
        lines[name] = f"{GAME_PLANNERS[games[0]][name].about} (in {', '.join(games)})"
    return lines


def brain_for(name: str | type, game: str, folder: Path = Path()) -> BrainFactory:
    """A built-in brain, a rule file taken from `folder`, or a user's class, whose file is then run."""
    # These load numba, which listing the brains does not need.
    from animats.brains.factories import game_brain
    from animats.custom.factories import python_brain
    from animats.custom.loading import BrainSource, names_code
    from scenes.games import GAMES

    if not isinstance(name, str) or names_code(name):
        source = BrainSource.named(name) if isinstance(name, str) else BrainSource.of(name)
        return python_brain(source, game, GAMES[game].executor if game else None)
    word, fitting = name.lower(), brains_of(game)
    if not game and (word in fitting or word.endswith(".toml")):
        return find_brain(name, folder)
    if word in fitting:
        return game_brain(game, word, GAMES[game].executor)
    if not (word in describe_all_brains() or word.endswith(".toml")):
        raise UserError(f"{unknown('brain', name, fitting)} (a class of your own is FILE.py:Class)")
    misfit = f"does not play the game '{game}'" if game else f"plays only {', '.join(_games_of(word))}"
    raise UserError(f"the brain '{name}' {misfit}; choose from {', '.join(fitting)}")


def external_brain_for(name: str, game: str) -> BrainFactory:
    from animats.custom.factories import external_brain
    from scenes.games import GAMES

    return external_brain(name, GAMES[game].executor if game else None)


def _games_of(name: str) -> list[str]:
    return [game for game, players in GAME_PLANNERS.items() if name in players]
