"""The keys and gestures, as the help card lists them."""

_LIVE_CONTROLS = (
    ("Space", "pause or play"),
    (".", "step one tick"),
    ("R  N", "restart; restart with the next seed"),
    ("C", "start or stop recording"),
    ("S", "save the sliders as a new scene file"),
    ("Drag", "pan, or move an animat"),
    ("Arrows", "pan, or drive as the human brain"),
)
_REPLAY_CONTROLS = (
    ("Space", "pause or play"),
    (",  .", "step back; step forward"),
    ("[  ]", "go to the event before; the next"),
    ("Home  End", "go to the start; the end"),
    ("R", "play from the start"),
    ("Drag", "pan, or scrub the timeline"),
)
_SERVED_CONTROLS = (("Space", "pause or play; the agent waits"), (".", "step one tick"), ("Drag", "pan"))
_COMMON_CONTROLS = (
    ("+  −", "faster, slower"),
    ("Wheel", "zoom, or scroll a panel"),
    ("F  0", "follow the animat; show the whole world"),
    ("Tab", "select the next animat"),
    ("Click", "select an animat, or one of two runs"),
    ("V", "show only what it senses or believes"),
    ("T", "reveal or hide a game's true world"),
    ("O", "hide or show a planner's map and route"),
    ("P", "hide or show the panels"),
    ("H", "hide or show this help"),
    ("Q  Esc", "quit"),
)
