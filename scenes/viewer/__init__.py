"""The interactive viewer. Nothing outside this package imports pyglet.

A `Playback` is one run being shown, and a `RunGroup` plays one or two on a shared clock. `ViewerState` holds
the layout and handles input, `interface` turns it into shapes, and `ViewerWindow` paints them.
"""

from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING

from scenes.definition.scene import Scene
from scenes.simulation.results import Result
from scenes.viewer.live import LiveRunGroup
from scenes.viewer.playback import Playback, RunGroup
from world.core.errors import UserError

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
    group = LiveRunGroup(scenes, seed)
    window = open_window(group, "add --headless to run without one, or --picture FILE.png to draw the path")
    try:
        for run, path in zip(group.playbacks, record_to, strict=False):
            run.start_recording(path, overwrite)
        window.run(close_at_end)
        results = [run.session.stop() for run in group.playbacks]
        group.stop_recording()
    finally:
        group.stop_recording(cut_short=True)
    return results, group.recorded


def watch_recordings(recordings: "Sequence[Recording]") -> None:
    """Replay one recording, or two side by side, until the window is closed."""
    from scenes.viewer.replay import ReplayedRunGroup

    open_window(ReplayedRunGroup(recordings), "--verify and `animats export` need none").run()


def open_window(group: RunGroup[Playback], advice: str) -> "ViewerWindow":
    """Open a window on a group of runs. With no display, raise a `UserError` that ends in `advice`."""
    try:
        import pyglet

        pyglet.options.shadow_window = False
        pyglet.options.debug_gl = False  # checking each call halves the frame rate
        from scenes.viewer.window import ViewerWindow

        return ViewerWindow(group)
    except Exception as error:
        # Each platform fails in its own way without a screen, OpenGL 3.3 or the libraries for them.
        if not (isinstance(error, ImportError | OSError) or type(error).__module__.startswith("pyglet")):
            raise
        raise UserError(f"no display is available for a window ({error}); {advice}") from None


def show_once(viewer: "ViewerWindow", seconds: float) -> bool:
    """Handle events and draw one frame, for a caller with its own loop. Returns False if the user quit."""
    import pyglet

    pyglet.app.event_loop.has_exit = False
    viewer.window.switch_to()
    viewer.window.dispatch_events()
    viewer.update(seconds)
    viewer.on_draw()
    viewer.window.flip()
    return not pyglet.app.event_loop.has_exit
