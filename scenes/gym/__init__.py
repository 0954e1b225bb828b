"""Importing this registers the Gymnasium environments. See docs/gymnasium.md."""

try:
    import gymnasium
except ModuleNotFoundError as error:
    if error.name != "gymnasium":
        raise
    raise ModuleNotFoundError(
        "scenes.gym needs Gymnasium, which comes with the extra `gym`: pip install '.[gym]'",
        name=error.name,
    ) from None

# A game's own tick limit is meant for planners that stop by themselves. A learner may never do so.
_DEFAULTS: dict[str, dict[str, object]] = {
    "Stalker": {"scene": "stalker"},
    "Arena": {"scene": "arena"},
    "Stairs": {"scene": "stairs"},
    "Race": {"scene": "race"},
    "Explore": {"scene": "explore"},
    "Crowd": {"scene": "crowd"},
    "Gunnar": {"scene": "gunnar", "steps": 20_000},
    "Wumpus": {"scene": "wumpus", "steps": 200},
    "Caves": {"scene": "caves", "steps": 5000},
    "Board": {"scene": "board", "steps": 200},
    "Twisty": {"scene": "twisty"},
    "Hunt": {"scene": "hunt", "steps": 300},
    "Scene": {},
}

for _name, _options in _DEFAULTS.items():
    gymnasium.register(
        f"animats/{_name}-v0",
        entry_point="scenes.gym.single:SceneEnv",
        vector_entry_point="scenes.gym.vector:vector_env",
        kwargs=_options,
    )
