"""The client: playing one run with a local brain on a server that is not trusted."""

import re
import socket
from collections.abc import Callable
from functools import partial
from typing import TypeVar

from pydantic_core import PydanticSerializationError

from scenes.remote import messages
from scenes.remote.client_agents import ClientAgent, agent_for
from scenes.remote.connection import Connection, Fields, address_text, encoded, sanitized
from scenes.remote.handshake import ClientSetup, client_setup
from scenes.remote.limits import CLIENT_TIMEOUT, MAX_SERVER_MESSAGE_BYTES, max_cells
from scenes.remote.messages import PROTOCOL, Rules, Welcome, check_protocol
from scenes.remote.overlay_codec import encode_overlay
from scenes.simulation.results import Result
from world.core.errors import UserError, located
from world.overlays import Overlay

T = TypeVar("T")

_ADDRESS = re.compile(r"(?:\[(?P<bracketed>[^\]]+)\]|(?P<host>[^:\s/]+)):(?P<port>[0-9]{1,5})")
_CONNECT_SECONDS = 10
_CELLS_PER_STEP = 4000  # a larger map costs more to build and send, so it is sent less often
_MAX_STEPS_BETWEEN_MARKS = 20


def parse_address(text: str) -> tuple[str, int]:
    """The host and port in HOST:PORT or [IPV6]:PORT."""
    match = _ADDRESS.fullmatch(text.strip())
    if not (match and 0 < int(match["port"]) < 65536):
        raise UserError(f"{text}: an address is HOST:PORT, such as localhost:7000 or [::1]:7000")
    return match["bracketed"] or match["host"], int(match["port"])


def play(
    address: tuple[str, int], spec: str | None = None, token: str = "", timeout: float = CLIENT_TIMEOUT
) -> Result:
    """Connect to a server, play one run with the brain `spec`, and return the result.

    Without a `spec`, it plays the built-in brain that the server suggests. The result has an `error` if the
    run did not end by its own rules.
    """
    server = address_text(*address)
    try:
        connected = socket.create_connection(address, _CONNECT_SECONDS)
    except (OSError, UnicodeError) as error:
        cause = getattr(error, "strerror", None) or error
        raise UserError(f"{server}: cannot connect ({cause}); is `animats serve` running there?") from None
    with connected:
        return _Client(Connection(connected, MAX_SERVER_MESSAGE_BYTES, timeout), server).play(spec, token)


class _Client:
    """The client's side of the protocol, for one connection."""

    def __init__(self, connection: Connection, server: str) -> None:
        self._connection, self._server = connection, server
        self._max_bytes = self._steps_until_marks = 0

    def play(self, spec: str | None, token: str) -> Result:
        self._connection.send(encoded({"type": "hello", "protocol": PROTOCOL, "token": token.strip()}))
        welcome = self._read(_read_welcome, self._next_message())
        setup, self._max_bytes = client_setup(welcome, spec), welcome.message_bytes
        self._connection.send(encoded({"type": "join", "name": setup.spec, "reports": True}))
        agent, watched = self._read(partial(_read_rules, setup, welcome.game), self._next_message())
        try:
            last = self._answer_percepts(agent, watched)
            if last["type"] == "debrief":
                self._send(*agent.report())
                last = self._next_message()
        except UserError as error:  # a brain's error may quote names from the server's rules
            raise type(error)("\n".join(sanitized(line, 1000) for line in str(error).split("\n"))) from None
        except Exception as error:  # a built-in planner assumes that its percepts are consistent
            raise self._server_error(
                f"'{setup.brain.name}' failed on what the server sent ({error!r})"
            ) from error
        return self._read(_read_result, last)

    def _answer_percepts(self, agent: ClientAgent, watched: bool) -> Fields:
        """Answer each percept with an action. Returns the first message of another type."""
        agent.start()
        while (message := self._next_message())["type"] == "percept":
            try:
                agent.sense(message.get("percept"))
            except UserError as error:
                raise self._server_error(f"percept: {error}") from None
            action = agent.decide()
            if watched:
                self._send(action | {"reason": sanitized(agent.reason())}, self._overlay_if_due(agent))
            else:
                self._send(action, None)
            agent.idle(self._connection.has_input)
        return message

    def _overlay_if_due(self, agent: ClientAgent) -> Overlay | None:
        self._steps_until_marks -= 1
        if self._steps_until_marks >= 0 or not (overlay := agent.overlay()):
            return None
        self._steps_until_marks = min(overlay.marks.size // _CELLS_PER_STEP, _MAX_STEPS_BETWEEN_MARKS)
        return overlay

    def _send(self, message: Fields, overlay: Overlay | None) -> None:
        """Send a message with an overlay. Its marks and maze are dropped if it would be too long."""
        if overlay:
            message["marks"] = encode_overlay(overlay, max_cells(self._max_bytes))
        try:
            line = encoded(message)
        except (AttributeError, PydanticSerializationError):
            raise UserError(f"the brain returned {message.get('action')!r:.80}, which is no action") from None
        if len(line) > self._max_bytes:
            line = encoded({key: value for key, value in message.items() if key not in ("marks", "maze")})
        self._connection.send(line)

    def _next_message(self) -> Fields:
        try:
            message = self._connection.receive()
        except UserError as error:
            raise self._server_error(error) from None
        if message["type"] == "error":
            raise self._server_error(message.get("message"))
        return message

    def _read(self, read: Callable[[Fields], T], message: Fields) -> T:
        """Call `read`, and name the server in any error."""
        try:
            return read(message)
        except UserError as error:
            raise self._server_error(error) from None

    def _server_error(self, cause: object) -> UserError:
        return UserError(f"{self._server}: {sanitized(cause, 300)}")


def _read_welcome(message: Fields) -> Welcome:
    check_protocol(message)
    return Welcome.read(message)


def _read_rules(setup: ClientSetup, game: str, message: Fields) -> tuple[ClientAgent, bool]:
    """The agent for the rules in a message, and whether the run is watched."""
    rules = Rules.read(message)
    with located("rules"):
        return agent_for(setup, rules, game), rules.watched


def _read_result(message: Fields) -> Result:
    return {
        sanitized(key, 40): sanitized(value, 1000) if isinstance(value, str) else value
        for key, value in messages.Result.read(message).result.items()
    }
