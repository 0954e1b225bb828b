"""The window. Nothing outside this package imports pyglet."""

from scenes.scene import Scene
from scenes.simulation import Result
from scenes.viewer.playback import Playback
from world.errors import UserError


def watch(scene: Scene, seed: int, close_at_end: bool = False) -> Result:
    """Show a run until its window is closed, and return its result so far."""
    playback = Playback(scene, seed)
    try:
        import pyglet

        pyglet.options.shadow_window = False
        pyglet.options.debug_gl = False  # checking each call halves the frame rate
        from scenes.viewer.window import ViewerWindow

        window = ViewerWindow(playback, close_at_end)
    except Exception as error:
        # Each platform fails in its own way without a screen, OpenGL 3.3 or the libraries for them.
        if not (isinstance(error, ImportError | OSError) or type(error).__module__.startswith("pyglet")):
            raise
        advice = "add --headless to run without one, or --picture FILE.png to draw the path"
        raise UserError(f"no display is available for a window ({error}); {advice}") from None
    window.run()
    return playback.result()
