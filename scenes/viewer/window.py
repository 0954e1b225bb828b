"""The pyglet window: it passes keys and the pointer to the Screen, and paints what the Screen describes."""

import pyglet
from pyglet import gl
from pyglet.window import key

from scenes.picture import palette
from scenes.picture.camera import Camera
from scenes.viewer.interface import card_shapes, interface_shapes
from scenes.viewer.keys import obey
from scenes.viewer.lineup import Lineup
from scenes.viewer.live import LiveLineup
from scenes.viewer.painter import Layer, shape_program
from scenes.viewer.playback import Playback
from scenes.viewer.screen import Screen
from scenes.viewer.stage import Stage
from world.errors import UserError

_SIZE = 1400, 860
_WIDTH_OF_ANOTHER_VIEW = 400
_SMALLEST = 860, 520
_PAN_SPEED = 600  # pixels a second
_PANEL_INTERVAL = 0.08  # seconds; text is slow to lay out, and cannot be read any faster


class ViewerWindow:
    def __init__(self, lineup: Lineup[Playback]) -> None:
        monitor = pyglet.display.get_display().get_default_screen()
        wanted = _SIZE[0] + _WIDTH_OF_ANOTHER_VIEW * (len(lineup.playbacks) - 1)
        width, height = min(wanted, monitor.width * 19 // 20), min(_SIZE[1], monitor.height * 9 // 10)
        # Sizes and pointer positions are then in points on every platform, whatever the framebuffer's size.
        pyglet.options.dpi_scaling = "stretch"
        self.window = pyglet.window.Window(
            width, height, f"animats: {lineup.focused.billing.scene}", resizable=True
        )
        self.window.set_minimum_size(*_SMALLEST)
        self.lineup, self.screen = lineup, Screen(lineup, width, height)
        self._close_at_end = False
        program = shape_program()
        self._stages = [Stage(program, self.screen) for _ in lineup.playbacks]
        self._interface, self._cards = Layer(program), Layer(program)
        self._interface_age = _PANEL_INTERVAL
        self._arrows = key.KeyStateHandler()
        self.window.push_handlers(self)
        self.window.push_handlers(self._arrows)

    def run(self, close_at_end: bool = False) -> None:
        self._close_at_end = close_at_end
        pyglet.clock.schedule_interval(self.update, 1 / 60)
        try:
            pyglet.app.run(1 / 60)
        finally:
            pyglet.clock.unschedule(self.update)
            self.window.close()

    def update(self, seconds: float) -> None:
        up, left = (
            self._arrows[key.UP] - self._arrows[key.DOWN],
            self._arrows[key.LEFT] - self._arrows[key.RIGHT],
        )
        if isinstance(self.lineup, LiveLineup) and self.lineup.has_human:
            for playback in self.lineup.playbacks:
                playback.steer(up, left)
        elif up or left:
            self.screen.views.pan(left * _PAN_SPEED * seconds, -up * _PAN_SPEED * seconds)
        try:
            self.screen.advance(min(seconds, 0.25))
        except UserError as error:  # a slider may have caused it, and can put it right
            self.lineup.paused = True
            self.screen.notify(str(error))
        self._interface_age += seconds
        if self._interface_age >= _PANEL_INTERVAL or self.screen.held:
            self.refresh_panels()
        if self._close_at_end and self.lineup.finished:
            pyglet.app.exit()

    def refresh_panels(self) -> None:
        self._interface.show(interface_shapes(self.screen))
        self._cards.show(card_shapes(self.screen))
        self._interface_age = 0

    def on_draw(self) -> None:
        lineup, views = self.lineup, self.screen.views
        if self.screen.held != "animat":
            views.track()
        gl.glClearColor(*(channel / 255 for channel in palette.BACKDROP))
        self.window.clear()
        density = self.window.get_framebuffer_size()[0] / self.screen.width
        gl.glEnable(gl.GL_SCISSOR_TEST)
        for view, frame in enumerate(lineup.shown_frames()):
            left, bottom, right, top = (round(edge * density) for edge in views.bounds[view])
            gl.glScissor(left, bottom, right - left, max(top - bottom, 0))
            self._stages[view].draw(lineup.playbacks[view], frame, views.camera(view), views.bounds[view])
        gl.glDisable(gl.GL_SCISSOR_TEST)
        self._interface.draw(Camera())
        self._cards.draw(Camera())

    def on_resize(self, width: int, height: int) -> None:
        self.screen.lay_out(width, height)

    def on_close(self) -> bool:
        pyglet.app.exit()
        return pyglet.event.EVENT_HANDLED

    def on_key_press(self, symbol: int, modifiers: int) -> bool | None:
        if symbol == key.TAB:
            playback = self.lineup.focused
            playback.select(playback.selected + (-1 if modifiers & key.MOD_SHIFT else 1))
        elif symbol in (key.HOME, key.END):
            self.on_text("<" if symbol == key.HOME else ">")
        elif symbol == key.ESCAPE:
            self.on_text("h" if self.screen.show_help else "q")
            return pyglet.event.EVENT_HANDLED
        return None

    def on_text(self, text: str) -> None:
        """Commands go by the character typed, so that they work on any keyboard layout."""
        try:
            if text.lower() == "q":
                pyglet.app.exit()
            else:
                obey(text.lower(), self.screen)
        except UserError as error:
            self.screen.notify(str(error))

    def on_mouse_motion(self, x: int, y: int, dx: int, dy: int) -> None:
        self.screen.hover(x, y)

    def on_mouse_press(self, x: int, y: int, button: int, modifiers: int) -> None:
        self.screen.press(x, y)

    def on_mouse_drag(self, x: int, y: int, dx: int, dy: int, buttons: int, modifiers: int) -> None:
        self.screen.drag(x, y, dx, dy)

    def on_mouse_release(self, x: int, y: int, button: int, modifiers: int) -> None:
        self.screen.held = None

    def on_mouse_scroll(self, x: int, y: int, scroll_x: float, scroll_y: float) -> None:
        self.screen.scroll(x, y, scroll_y)
