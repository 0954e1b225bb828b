"""The pyglet window, which passes input to the `ViewerState` and paints what that describes."""

import pyglet
from pyglet import gl
from pyglet.window import key

from scenes.picture import palette
from scenes.picture.shapes import Camera
from scenes.viewer.gl_layer import GlLayer, shape_program
from scenes.viewer.interface import card_shapes, interface_shapes
from scenes.viewer.live import LiveRunGroup
from scenes.viewer.playback import Playback, RunGroup
from scenes.viewer.state import ViewerState, handle_key
from scenes.viewer.world_renderer import WorldRenderer
from world.core.errors import UserError

_SIZE = 1400, 860
_WIDTH_PER_EXTRA_VIEW = 400
_MIN_SIZE = 860, 520
_PAN_SPEED = 600  # pixels a second
_PANEL_INTERVAL = 0.08  # seconds; text is slow to lay out, and cannot be read any faster


class ViewerWindow:
    """An open window on a group of runs. The `on_*` methods are pyglet's event handlers."""

    def __init__(self, group: RunGroup[Playback]) -> None:
        monitor = pyglet.display.get_display().get_default_screen()
        wanted = _SIZE[0] + _WIDTH_PER_EXTRA_VIEW * (len(group.playbacks) - 1)
        width, height = min(wanted, monitor.width * 19 // 20), min(_SIZE[1], monitor.height * 9 // 10)
        # Sizes and pointer positions are then in points on every platform, whatever the framebuffer's size.
        pyglet.options.dpi_scaling = "stretch"
        self.window = pyglet.window.Window(
            width, height, f"animats: {group.focused.info.scene}", resizable=True
        )
        self.window.set_minimum_size(*_MIN_SIZE)
        self.group, self.state = group, ViewerState(group, width, height)
        self._close_at_end = False
        program = shape_program()
        self._renderers = [WorldRenderer(program, self.state) for _ in group.playbacks]
        self._interface, self._cards = GlLayer(program), GlLayer(program)
        self._interface_age = _PANEL_INTERVAL
        self._arrows = key.KeyStateHandler()
        self.window.push_handlers(self)
        self.window.push_handlers(self._arrows)

    def run(self, close_at_end: bool = False) -> None:
        """Run pyglet's loop until the user quits or, with `close_at_end`, the runs finish. Then close."""
        self._close_at_end = close_at_end
        pyglet.clock.schedule_interval(self.update, 1 / 60)
        try:
            pyglet.app.run(1 / 60)
        finally:
            pyglet.clock.unschedule(self.update)
            self.window.close()

    def update(self, seconds: float) -> None:
        """Apply the arrow keys, and let `seconds` of real time pass."""
        up, left = (
            self._arrows[key.UP] - self._arrows[key.DOWN],
            self._arrows[key.LEFT] - self._arrows[key.RIGHT],
        )
        if isinstance(self.group, LiveRunGroup) and self.group.has_human:
            for playback in self.group.playbacks:
                playback.steer(up, left)
        elif up or left:
            self.state.viewports.pan(left * _PAN_SPEED * seconds, -up * _PAN_SPEED * seconds)
        try:
            self.state.advance(min(seconds, 0.25))
        except UserError as error:  # pause instead of closing: a slider may have caused it, and can undo it
            self.group.paused = True
            self.state.notify(str(error))
        self._interface_age += seconds
        if self._interface_age >= _PANEL_INTERVAL or self.state.dragged:
            self.refresh_panels()
        if self._close_at_end and self.group.finished:
            pyglet.app.exit()

    def refresh_panels(self) -> None:
        self._interface.show(interface_shapes(self.state))
        self._cards.show(card_shapes(self.state))
        self._interface_age = 0

    def on_draw(self) -> None:
        group, viewports = self.group, self.state.viewports
        if self.state.dragged != "animat":
            viewports.track()
        gl.glClearColor(*(channel / 255 for channel in palette.BACKDROP))
        self.window.clear()
        density = self.window.get_framebuffer_size()[0] / self.state.width
        gl.glEnable(gl.GL_SCISSOR_TEST)
        for view, frame in enumerate(group.shown_frames()):
            left, bottom, right, top = (round(edge * density) for edge in viewports.bounds[view])
            gl.glScissor(left, bottom, right - left, max(top - bottom, 0))
            self._renderers[view].draw(
                group.playbacks[view], frame, viewports.camera(view), viewports.bounds[view]
            )
        gl.glDisable(gl.GL_SCISSOR_TEST)
        self._interface.draw(Camera())
        self._cards.draw(Camera())

    def on_resize(self, width: int, height: int) -> None:
        self.state.lay_out(width, height)

    def on_close(self) -> bool:
        pyglet.app.exit()
        return pyglet.event.EVENT_HANDLED

    def on_key_press(self, symbol: int, modifiers: int) -> bool | None:
        if symbol == key.TAB:
            playback = self.group.focused
            playback.select(playback.selected + (-1 if modifiers & key.MOD_SHIFT else 1))
        elif symbol in (key.HOME, key.END):
            self.on_text("<" if symbol == key.HOME else ">")
        elif symbol == key.ESCAPE:
            self.on_text("h" if self.state.show_help else "q")
            return pyglet.event.EVENT_HANDLED
        return None

    def on_text(self, text: str) -> None:
        """Handle a typed character. Commands use characters, not keys, so that they work on any layout."""
        try:
            if text.lower() == "q":
                pyglet.app.exit()
            else:
                handle_key(text.lower(), self.state)
        except UserError as error:
            self.state.notify(str(error))

    def on_mouse_motion(self, x: int, y: int, dx: int, dy: int) -> None:
        self.state.hover(x, y)

    def on_mouse_press(self, x: int, y: int, button: int, modifiers: int) -> None:
        self.state.press(x, y)

    def on_mouse_drag(self, x: int, y: int, dx: int, dy: int, buttons: int, modifiers: int) -> None:
        self.state.drag(x, y, dx, dy)

    def on_mouse_release(self, x: int, y: int, button: int, modifiers: int) -> None:
        self.state.dragged = None

    def on_mouse_scroll(self, x: int, y: int, scroll_x: float, scroll_y: float) -> None:
        self.state.scroll(x, y, scroll_y)
