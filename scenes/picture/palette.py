"""The colours of all pictures. The four for whiskers stay apart under the common colour blindnesses."""

from scenes.picture.shapes import Colour
from world.overlays import Mark, Thing
from world.percepts import Touch

BACKDROP = Colour.of("#1b222d")
FLOOR = Colour.of("#f5f1e8")
SOLID = Colour.of("#47536a")
GRADED = Colour.of("#8b93a3")
WALL = Colour.of("#5d6b87")
DROP = Colour.of("#3a2a24")
BLUR = Colour.of("#8f7fe0")
GOAL = Colour.of("#2fae66")
CRATE = Colour.of("#d2a566")
CRATE_EDGE = Colour.of("#8a6430")
BODY = Colour.of("#0f8b8d")
OTHER_BODY = Colour.of("#7c8aa5")
TRAIL = Colour.of("#0f8b8d")
ALARM = Colour.of("#e5484d")
WHITE = Colour.of("#ffffff")
ITEM = Colour.of("#f6c325")
ITEM_EDGE = Colour.of("#8a6508")
HOME = Colour.of("#b4532a")
PIT = Colour.of("#8a6f5e")
ENEMY = Colour.of("#a445d6")
BREEZE = Colour.of("#2b9fd9")
GLIMMER = Colour.of("#dfa100")
TOKEN = Colour.of("#d6409f")
STAND = Colour.of("#c9c2b2")
PASSAGE = Colour.of("#7c8aa5a0")
PREY = Colour.of("#9a6b45")
HEAT = {
    Thing.PIT: ALARM,
    Thing.ENEMY: ENEMY,
    Thing.ITEM: Colour.of("#b98a00"),
    Thing.PREY: Colour.of("#f07b12"),
}

WHISKERS = {
    Touch.NOTHING: Colour.of("#8a93a366"),
    Touch.WALL: Colour.of("#1f7ae0"),
    Touch.LEDGE: Colour.of("#f07b12"),
    Touch.ANIMAT: Colour.of("#d6409f"),
    Touch.CRATE: Colour.of("#5d8a0e"),
}

DROP_HATCHING = DROP.toward(WHISKERS[Touch.LEDGE], 0.3)

FOG = BACKDROP.faded(0.62)
ROUTE = Colour.of("#6d3ff0")
FRONTIERS = {
    Mark.FIRST_FRONTIER: Colour.of("#ff3d71"),
    Mark.SECOND_FRONTIER: Colour.of("#ff9a3d"),
    Mark.LATER_FRONTIER: Colour.of("#b79df2"),
}
MARKS: dict[int, Colour] = {
    Mark.UNKNOWN: FOG,
    Mark.FREE: FLOOR.faded(0),
    Mark.WALL: Colour.of("#3f86d9d8"),
    Mark.IRRELEVANT: Colour.of("#b3a27c80"),
    Mark.UNREACHABLE: Colour.of("#3d2435e6"),
    Mark.SAFE: Colour.of("#238455e0"),
    **{rank: colour.faded(0.6) for rank, colour in FRONTIERS.items()},
}
"""Over the true world, which shows through."""
MARKS_ALONE: dict[int, Colour] = {
    **MARKS,
    Mark.FREE: Colour.of("#39455a"),
    Mark.WALL: Colour.of("#4f9cf5"),
    Mark.IRRELEVANT: Colour.of("#57533f"),
}

PANEL = Colour.of("#12171f")
WELL = Colour.of("#252e3c")
INK = Colour.of("#e6eaf0")
DIM_INK = Colour.of("#94a0b3")
ACCENT = Colour.of("#3ccfc4")
AMBER = Colour.of("#f5b040")
