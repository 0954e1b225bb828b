"""The window. Nothing outside this package imports pyglet."""

from collections.abc import Sequence

from scenes.results import Result
from scenes.scene import Scene
from scenes.viewer.lineup import Lineup
from world.errors import UserError


def watch(scenes: Sequence[Scene], seed: int, close_at_end: bool = False) -> list[Result]:
    """Show one run, or two side by side, until the window is closed. Returns their results so far."""
    lineup = Lineup(scenes, seed)
    try:
        import pyglet

        pyglet.options.shadow_window = False
        pyglet.options.debug_gl = False  # checking each call halves the frame rate
        from scenes.viewer.window import ViewerWindow

        window = ViewerWindow(lineup, close_at_end)
    except Exception as error:
        # Each platform fails in its own way without a screen, OpenGL 3.3 or the libraries for them.
        if not (isinstance(error, ImportError | OSError) or type(error).__module__.startswith("pyglet")):
            raise
        advice = "add --headless to run without one, or --picture FILE.png to draw the path"
        raise UserError(f"no display is available for a window ({error}); {advice}") from None
    window.run()
    return [playback.result() for playback in lineup.playbacks]
