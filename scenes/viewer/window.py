"""The pyglet window: it passes keys and the pointer to the Screen, and paints what the Screen describes."""

import pyglet
from pyglet import gl
from pyglet.window import key

from scenes.picture import palette
from scenes.picture.camera import Camera
from scenes.picture.terrain_view import terrain_shapes
from scenes.viewer.painter import Layer, shape_program
from scenes.viewer.playback import Playback
from scenes.viewer.screen import Screen
from world.errors import UserError

_SIZE = 1400, 860
_SMALLEST = 860, 520
_PAN_SPEED = 600  # pixels a second
_PANEL_INTERVAL = 0.08  # seconds; text is slow to lay out, and cannot be read any faster


class ViewerWindow:
    def __init__(self, playback: Playback, close_at_end: bool = False) -> None:
        monitor = pyglet.display.get_display().get_default_screen()
        width, height = min(_SIZE[0], monitor.width * 19 // 20), min(_SIZE[1], monitor.height * 9 // 10)
        # Sizes and pointer positions are then in points on every platform, whatever the framebuffer's size.
        pyglet.options.dpi_scaling = "stretch"
        self.window = pyglet.window.Window(width, height, f"animats: {playback.scene.name}", resizable=True)
        self.window.set_minimum_size(*_SMALLEST)
        self.playback, self.screen = playback, Screen(playback, width, height)
        self._close_at_end = close_at_end
        program = shape_program()
        self._terrain, self._moving, self._interface, self._cards = (Layer(program) for _ in range(4))
        self._terrain_shown: object = None
        self._interface_age = _PANEL_INTERVAL
        self._arrows = key.KeyStateHandler()
        self.window.push_handlers(self)
        self.window.push_handlers(self._arrows)

    def run(self) -> None:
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
        if self.playback.is_human:
            self.playback.steer(up, left)
        elif up or left:
            self.screen.pan(left * _PAN_SPEED * seconds, -up * _PAN_SPEED * seconds)
        if self.screen.held != "animat":
            self.playback.advance(min(seconds, 0.25))
        self._interface_age += seconds
        if self._interface_age >= _PANEL_INTERVAL or self.screen.held:
            self.refresh_panels()
        if self._close_at_end and self.playback.simulation.finished:
            pyglet.app.exit()

    def refresh_panels(self) -> None:
        self._interface.show(self.screen.interface_shapes())
        self._cards.show(self.screen.card_shapes())
        self._interface_age = 0

    def on_draw(self) -> None:
        screen, frame = self.screen, self.playback.shown_frame()
        placement = self.playback.simulation.runs[0].placement
        corner = placement.terrain.bounds[:2]
        if placement is not self._terrain_shown:
            self._terrain.show(terrain_shapes(placement.terrain, placement.goal), corner)
            self._terrain_shown = placement
        screen.track(frame)
        self._moving.show(screen.moving_shapes(frame), corner)

        gl.glClearColor(*(channel / 255 for channel in palette.BACKDROP))
        self.window.clear()
        if not screen.senses_only:
            self._terrain.draw(screen.camera)
        self._moving.draw(screen.camera)
        self._interface.draw(Camera())
        self._cards.draw(Camera())

    def on_resize(self, width: int, height: int) -> None:
        self.screen.lay_out(width, height)

    def on_close(self) -> bool:
        pyglet.app.exit()
        return pyglet.event.EVENT_HANDLED

    def on_key_press(self, symbol: int, modifiers: int) -> bool | None:
        if symbol == key.TAB:
            self.playback.select(self.playback.selected + (-1 if modifiers & key.MOD_SHIFT else 1))
        elif symbol == key.ESCAPE:
            self.on_text("h" if self.screen.show_help else "q")
            return pyglet.event.EVENT_HANDLED
        return None

    def on_text(self, text: str) -> None:
        """Commands go by the character typed, so that they work on any keyboard layout."""
        try:
            self._obey(text.lower())
        except UserError as error:
            self.screen.notify(str(error))

    def _obey(self, character: str) -> None:
        screen, playback = self.screen, self.playback
        match character:
            case " ":
                playback.paused = not playback.paused
            case ".":
                playback.paused = True
                playback.step()
            case "+" | "=" | "-":
                playback.change_speed(-1 if character == "-" else 1)
            case "r":
                playback.restart(playback.seed)
            case "n":
                playback.restart(playback.seed + 1)
                screen.frame_world()
            case "f":
                screen.toggle_follow()
            case "0":
                screen.fit()
            case "v":
                screen.senses_only = not screen.senses_only
            case "p":
                screen.show_panels = not screen.show_panels
                screen.lay_out(screen.width, screen.height)
            case "s":
                screen.notify(f"Saved. Run it with: animats run {playback.save()}")
            case "h" | "?":
                screen.show_help = not screen.show_help
            case "q":
                pyglet.app.exit()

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
