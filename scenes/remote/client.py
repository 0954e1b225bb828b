"""Playing one run on a server, which is trusted with nothing."""

import re
import socket
from collections.abc import Callable
from functools import partial
from typing import TypeVar

from pydantic_core import PydanticSerializationError

from scenes.remote import messages
from scenes.remote.client_agents import BodyAgent, ClientAgent, GameAgent
from scenes.remote.connection import Connection, Fields, address_text, encoded, sanitized
from scenes.remote.handshake import ClientSetup, client_setup
from scenes.remote.limits import CLIENT_TIMEOUT, MAX_SERVER_MESSAGE_BYTES, max_cells
from scenes.remote.messages import PROTOCOL, Rules, Welcome, check_protocol
from scenes.remote.overlay_codec import encode_overlay
from scenes.simulation.results import Result
from world.core.errors import UserError, located
from world.overlays import Overlay

Read = TypeVar("Read")

_ADDRESS = re.compile(r"(?:\[(?P<bracketed>[^\]]+)\]|(?P<host>[^:\s/]+)):(?P<port>[0-9]{1,5})")
_CONNECTING_SECONDS = 10
_CELLS_A_STEP = 4000  # a larger map takes longer to draw up and send, and so goes less often
_MOST_STEPS_BETWEEN_MARKS = 20


def parse_address(text: str) -> tuple[str, int]:
    match = _ADDRESS.fullmatch(text.strip())
    if not (match and 0 < int(match["port"]) < 65536):
        raise UserError(f"{text}: an address is HOST:PORT, such as localhost:7000 or [::1]:7000")
    return match["bracketed"] or match["host"], int(match["port"])


def play(
    address: tuple[str, int], spec: str | None = None, token: str = "", timeout: float = CLIENT_TIMEOUT
) -> Result:
    """The result holds an `error` if the run did not end by its own rules."""
    server = address_text(*address)
    try:
        connection = socket.create_connection(address, _CONNECTING_SECONDS)
    except (OSError, UnicodeError) as error:
        cause = getattr(error, "strerror", None) or error
        raise UserError(f"{server}: cannot connect ({cause}); is `animats serve` running there?") from None
    with connection:
        return _Visit(Connection(connection, MAX_SERVER_MESSAGE_BYTES, timeout), server).play(spec, token)


class _Visit:
    def __init__(self, link: Connection, server: str) -> None:
        self._link, self._server = link, server
        self._max_bytes = self._steps_until_marks = 0

    def play(self, spec: str | None, token: str) -> Result:
        self._link.send(encoded({"type": "hello", "protocol": PROTOCOL, "token": token.strip()}))
        welcome = self._read(_read_welcome, self._next_message())
        entrant, self._max_bytes = client_setup(welcome, spec), welcome.message_bytes
        self._link.send(encoded({"type": "join", "name": entrant.spec, "reports": True}))
        mind, watched = self._read(partial(_read_rules, entrant, welcome.game), self._next_message())
        try:
            last = self._take_turns(mind, watched)
            if last["type"] == "debrief":
                self._send({"type": "report", **mind.report()}, None if welcome.game else mind.overlay())
                last = self._next_message()
        except UserError as error:  # a brain's complaint may quote names from the server's rules
            raise type(error)("\n".join(sanitized(line, 1000) for line in str(error).split("\n"))) from None
        except Exception as error:  # a built-in planner takes it for granted that its percepts can be true
            raise self._fault(f"'{entrant.brain.name}' failed on what the server sent ({error!r})") from error
        return self._read(_read_result, last)

    def _take_turns(self, mind: ClientAgent, watched: bool) -> Fields:
        """Returns the first message that is no percept."""
        mind.start()
        while (message := self._next_message())["type"] == "percept":
            try:
                mind.sense(message.get("percept"))
            except UserError as error:
                raise self._fault(f"percept: {error}") from None
            action = mind.decide()
            if watched:
                self._send(action | {"reason": sanitized(mind.reason())}, self._overlay_if_due(mind))
            else:
                self._send(action, None)
            mind.idle(self._link.has_input)
        return message

    def _overlay_if_due(self, mind: ClientAgent) -> Overlay | None:
        self._steps_until_marks -= 1
        if self._steps_until_marks >= 0 or not (overlay := mind.overlay()):
            return None
        self._steps_until_marks = min(overlay.marks.size // _CELLS_A_STEP, _MOST_STEPS_BETWEEN_MARKS)
        return overlay

    def _send(self, message: Fields, overlay: Overlay | None) -> None:
        """What is not needed is dropped if it would make the message too long."""
        if overlay:
            message["marks"] = encode_overlay(overlay, max_cells(self._max_bytes))
        try:
            line = encoded(message)
        except (AttributeError, PydanticSerializationError):
            raise UserError(f"the brain returned {message.get('action')!r:.80}, which is no action") from None
        if len(line) > self._max_bytes:
            line = encoded({key: value for key, value in message.items() if key not in ("marks", "maze")})
        self._link.send(line)

    def _next_message(self) -> Fields:
        try:
            message = self._link.receive()
        except UserError as error:
            raise self._fault(error) from None
        if message["type"] == "error":
            raise self._fault(message.get("message"))
        return message

    def _read(self, read: Callable[[Fields], Read], message: Fields) -> Read:
        try:
            return read(message)
        except UserError as error:
            raise self._fault(error) from None

    def _fault(self, cause: object) -> UserError:
        return UserError(f"{self._server}: {sanitized(cause, 300)}")


def _read_welcome(message: Fields) -> Welcome:
    check_protocol(message)
    return Welcome.read(message)


def _read_rules(entrant: ClientSetup, game: str, message: Fields) -> tuple[ClientAgent, bool]:
    told = Rules.read(message)
    with located("rules"):
        return GameAgent(entrant, told, game) if game else BodyAgent(entrant, told), told.watched


def _read_result(message: Fields) -> Result:
    return {
        sanitized(key, 40): sanitized(value, 1000) if isinstance(value, str) else value
        for key, value in messages.Result.read(message).result.items()
    }
