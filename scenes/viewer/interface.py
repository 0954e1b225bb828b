"""All that the window draws around and over the world, in pixels."""

from scenes.picture import palette
from scenes.picture.legend import LINE_HEIGHT, Entry, legend, stacked, wrapped
from scenes.picture.overlay_view import overlay_legend
from scenes.picture.shapes import Shape, panel
from scenes.picture.terrain_view import scale_bar
from scenes.viewer import bars, timeline
from scenes.viewer.column import Column
from scenes.viewer.live import LiveLineup
from scenes.viewer.mind import add_mind
from scenes.viewer.replay import Replay
from scenes.viewer.screen import Screen
from scenes.viewer.sliders import add_sliders
from scenes.viewer.views import GAP
from world.percepts import Touch

_WHISKER_LEGEND = [
    Entry(("whisker on " if touch == Touch.WALL else "") + touch.name.lower(), colour)
    for touch, colour in palette.WHISKERS.items()
    if touch != Touch.NOTHING
]


def interface_shapes(screen: Screen) -> list[Shape]:
    """The bars and panels, in pixels."""
    screen.sliders = []
    return [
        *(_caption_shapes(screen) if screen.paired else []),
        *_reason_shapes(screen),
        *_footer_shapes(screen),
        *(_panel_shapes(screen) if screen.show_panels else []),
        *(screen.timeline.shapes() if screen.timeline else []),
        *bars.top_bar(screen.lineup, screen.width, screen.height),
        *bars.bottom_bar(message(screen), screen.width),
    ]


def _caption_shapes(screen: Screen) -> list[Shape]:
    shapes: list[Shape] = []
    for playback, view in zip(screen.lineup.playbacks, screen.views.bounds, strict=True):
        left, bottom, right, top = *view[:3], view[3] + screen.reason_height
        shapes += bars.caption(playback, (left, bottom, right, top), playback is screen.lineup.focused)
        shapes.append(panel(right, bottom, right + GAP, top + bars.CAPTION, palette.PANEL))
    return shapes


def _reason_shapes(screen: Screen) -> list[Shape]:
    return [
        shape
        for playback, view in zip(screen.lineup.playbacks, screen.views.bounds, strict=True)
        for shape in bars.reason_bar(playback.frame.thought.reason, view)
        if playback.gives_reasons
    ]


def _footer_shapes(screen: Screen) -> list[Shape]:
    """The scale and the legends. In a narrow window they may cover the foot of the views."""
    left, bottom, right, _ = screen.area
    y = screen.foot + 15
    overlays = [overlay for playback in screen.lineup.playbacks if (overlay := screen.overlay_of(playback))]
    lines = wrapped(overlay_legend(overlays, alone=screen.senses_only), right - left - 20)
    top = bottom + LINE_HEIGHT * max(len(lines) - 1, 0)
    shapes: list[Shape] = [panel(left, screen.foot, right, top, palette.BACKDROP)]
    if right - left > 580 and not screen.lineup.focused.billing.abstract:
        shapes += legend(
            [Entry("felt", palette.ACCENT)] if screen.senses_only else _WHISKER_LEGEND, left + 20, y
        )
    return (
        shapes + stacked(lines, left + 20, y + LINE_HEIGHT) + scale_bar(screen.views.camera(0), right - 20, y)
    )


def _panel_shapes(screen: Screen) -> list[Shape]:
    playback, top = screen.lineup.focused, screen.height - bars.TOP_BAR
    settings = Column((0, screen.foot, screen.area[0], top), screen.scrolls[0])
    mind = Column((screen.area[2], screen.foot, screen.width, top), screen.scrolls[1])
    if isinstance(screen.lineup, LiveLineup):
        _add_sliders(screen, settings, screen.lineup)
    elif isinstance(playback, Replay):
        timeline.add_history(settings, playback)
    add_mind(mind, playback)
    screen.overflows = [settings.overflow, mind.overflow]
    screen.scrolls = list(map(min, screen.scrolls, screen.overflows))
    return settings.finish() + mind.finish()


def _add_sliders(screen: Screen, column: Column, lineup: LiveLineup) -> None:
    scene, shared = lineup.focused.scene, lineup.shared_keys
    groups = {"Parameters": scene.parameters}
    if screen.paired:
        groups = {
            "This brain only": tuple(each for each in scene.parameters if each.key not in shared),
            "Both brains": tuple(each for each in scene.parameters if each.key in shared),
        }
    for title, parameters in groups.items():
        screen.sliders += add_sliders(column, title, scene, parameters)


def card_shapes(screen: Screen) -> list[Shape]:
    """What covers all the rest, in pixels. Two runs tell their endings in their captions instead."""
    if screen.show_help:
        return bars.help_card(screen.width, screen.height, screen.lineup.focused)
    return [] if screen.paired else bars.ending_card(screen.lineup.focused, screen.area)


def message(screen: Screen) -> str:
    if screen.notice:
        return screen.notice
    if slider := screen.slider_at(*screen.pointer):
        return f"{slider.parameter.key}: {slider.parameter.help}"
    if screen.timeline and screen.timeline.holds(screen.pointer[1]):
        return screen.timeline.describe(screen.pointer[0])
    if screen.paired and screen.lineup.finished and not screen.timeline:
        return "Both runs have ended. R restarts, and N takes the next seed."
    if screen.lineup.has_human:
        return "Drive with the arrow keys. V shows the true world."
    playback = screen.lineup.focused
    if isinstance(playback, Replay) and playback.recording.note:
        return playback.recording.note
    if not screen.reveals(playback) and (
        playback.frame.graph or any(prop.secret for prop in playback.frame.props)
    ):
        return f"T reveals the true world. {playback.billing.about}"
    return playback.billing.about
