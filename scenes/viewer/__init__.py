"""The window. Nothing outside this package imports pyglet."""

from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING

from scenes.results import Result
from scenes.scene import Scene
from scenes.viewer.lineup import Lineup
from scenes.viewer.live import LiveLineup
from scenes.viewer.playback import Playback
from world.errors import UserError

if TYPE_CHECKING:
    from scenes.recording.reader import Recording
    from scenes.viewer.window import ViewerWindow


def watch(
    scenes: Sequence[Scene],
    seed: int,
    close_at_end: bool = False,
    record_to: Sequence[Path] = (),
    overwrite: bool = False,
) -> tuple[list[Result], list[Path]]:
    """Show one run, or two side by side, until the window is closed.

    Returns their results so far, and the recordings that were made.
    """
    lineup = LiveLineup(scenes, seed)
    window = open_window(lineup, "add --headless to run without one, or --picture FILE.png to draw the path")
    try:
        for run, path in zip(lineup.playbacks, record_to, strict=False):
            run.start_recording(path, overwrite)
        window.run(close_at_end)
        results = [run.take.stop() for run in lineup.playbacks]
        lineup.stop_recording()
    finally:
        lineup.stop_recording(cut_short=True)
    return results, lineup.recorded


def watch_recordings(recordings: "Sequence[Recording]") -> None:
    from scenes.viewer.replay import ReplayLineup

    open_window(ReplayLineup(recordings), "--verify and `animats export` need none").run()


def open_window(lineup: Lineup[Playback], advice: str) -> "ViewerWindow":
    """`advice` tells a user who has no display what to do instead."""
    try:
        import pyglet

        pyglet.options.shadow_window = False
        pyglet.options.debug_gl = False  # checking each call halves the frame rate
        from scenes.viewer.window import ViewerWindow

        return ViewerWindow(lineup)
    except Exception as error:
        # Each platform fails in its own way without a screen, OpenGL 3.3 or the libraries for them.
        if not (isinstance(error, ImportError | OSError) or type(error).__module__.startswith("pyglet")):
            raise
        raise UserError(f"no display is available for a window ({error}); {advice}") from None


def show_once(viewer: "ViewerWindow", seconds: float) -> bool:
    """Take in events and draw, for a program that has its own loop. False if the user has asked to quit."""
    import pyglet

    pyglet.app.event_loop.has_exit = False
    viewer.window.switch_to()
    viewer.window.dispatch_events()
    viewer.update(seconds)
    viewer.on_draw()
    viewer.window.flip()
    return not pyglet.app.event_loop.has_exit
