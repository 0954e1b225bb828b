"""One JSON object a line, over a socket whose other end is not trusted."""

import select
import socket
from collections.abc import Mapping
from contextlib import suppress
from operator import methodcaller
from time import monotonic
from typing import Any

from pydantic_core import from_json, to_json

from world.core.errors import UserError

Fields = dict[str, Any]

_from_numpy = methodcaller("tolist")
_CHUNK = 65536
_BYTE_ORDER_MARK = "\ufeff".encode()
_SLACK = 0.01  # seconds; setting a socket's timeout costs a system call, so one that is this near will do
_LINGER = 1.0  # seconds


def encoded(message: Mapping[str, object]) -> bytes:
    """Numbers keep every bit."""
    return to_json(message, inf_nan_mode="null", fallback=_from_numpy) + b"\n"


def decoded(line: bytes) -> Fields:
    try:
        message = from_json(line.removeprefix(_BYTE_ORDER_MARK), allow_inf_nan=False)
    except ValueError as error:
        raise UserError(f"the line is not valid JSON: {str(error).replace('line 1 ', '')}") from None
    if not (isinstance(message, dict) and isinstance(message.get("type"), str)):
        raise UserError('a message is a JSON object with a "type"')
    return message


def sanitized(text: object, most: int = 200) -> str:
    """Text from the other end, cut short and with nothing that could command a terminal."""
    whole = str(text)
    shown = whole if len(whole) <= most else f"{whole[: most - 3]}..."
    return shown if shown.isprintable() else "".join(each if each.isprintable() else "?" for each in shown)


def address_text(host: str, port: int) -> str:
    return f"[{host}]:{port}" if ":" in host else f"{host}:{port}"


class Connection:
    """One thread uses it, and any other may `interrupt` or `cut` it."""

    def __init__(self, connection: socket.socket, max_bytes: int, timeout: float) -> None:
        self.max_bytes = max_bytes
        self.timeout = timeout
        """The seconds that a whole message may take to come, or to go."""
        self.interruption = ""
        """Why this end has stopped listening, if it has."""
        self._socket, self._unread, self._timeout, self._is_clogged = connection, b"", -1.0, False
        with suppress(OSError):  # some systems refuse this once the other end has gone
            connection.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)

    def send(self, line: bytes) -> None:
        """A failure shows in `receive`, after any last words of the other end."""
        if self._is_clogged:
            return
        try:
            self._wait_at_most(self.timeout)
            self._socket.sendall(line)
        except OSError as error:
            self._is_clogged = isinstance(error, TimeoutError)

    def receive(self) -> Fields:
        """The next message. Blank lines are skipped."""
        if self.interruption or self._is_clogged:
            raise UserError(self.interruption or f"a message was left unread for {self.timeout:g} s")
        deadline, parts, size = monotonic() + self.timeout, [], 0
        while True:
            unread = self._unread or self._read(deadline, size)
            part, ended, self._unread = (unread if size else unread.lstrip()).partition(b"\n")
            if part:
                parts.append(part)
            if (size := size + len(part)) > self.max_bytes:
                raise UserError(f"a message is longer than the limit of {self.max_bytes:,} bytes")
            if ended:
                return decoded(b"".join(parts))

    def has_input(self) -> bool:
        """Whether the next message has begun to arrive, or never will."""
        return bool(self._unread or select.select([self._socket], [], [], 0)[0])

    def interrupt(self, why: str) -> None:
        """Make `receive` fail, now and from now on. A last message can still be sent."""
        self.interruption = why
        with suppress(OSError):
            self._socket.shutdown(socket.SHUT_RD)

    def cut(self) -> None:
        with suppress(OSError):
            self._socket.shutdown(socket.SHUT_RDWR)

    def part(self, last_line: bytes) -> None:
        """Closing with input unread would reset the connection, which can lose the last line on its way."""
        self.send(last_line)
        deadline = monotonic() + _LINGER
        with suppress(OSError, UserError):
            self._socket.shutdown(socket.SHUT_WR)
            while True:
                self._read(deadline, 0)

    def _read(self, deadline: float, begun: int) -> bytes:
        """`begun` is how many bytes of a line have come."""
        try:
            self._wait_at_most(deadline - monotonic())
            if chunk := self._socket.recv(_CHUNK):
                return chunk
            fault = "the connection was closed"
        except TimeoutError:
            fault = f"no whole message came within {self.timeout:g} s"
        except OSError as error:
            fault = f"the connection was lost ({error.strerror})"
        raise UserError(self.interruption or fault + (f", {begun:,} bytes into a line" if begun else ""))

    def _wait_at_most(self, seconds: float) -> None:
        if seconds <= 0:
            raise TimeoutError
        if abs(seconds - self._timeout) > _SLACK:
            self._socket.settimeout(seconds)
            self._timeout = seconds
