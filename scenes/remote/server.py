"""Listening, and deciding who gets in. Each connection has a thread, so that none waits for another."""

import hashlib
import hmac
import ipaddress
import socket
import threading
import time
from typing import Self

from scenes.remote.connection import Connection, Fields, encoded, sanitized
from scenes.remote.host import Host
from scenes.remote.limits import MAX_HELLO_BYTES, MAX_PENDING, MAX_TOKEN_BYTES
from scenes.remote.messages import Hello, check_protocol
from world.core.errors import UserError

_POLL_SECONDS = 0.05
_GRACE_SECONDS = 2.0  # for last messages to be read


def listen(host: str, port: int, token: str) -> socket.socket:
    if len(token.encode(errors="replace")) > MAX_TOKEN_BYTES:
        raise UserError(f"--token: the limit is {MAX_TOKEN_BYTES} bytes")
    try:
        family, *_, address = min(socket.getaddrinfo(host, port, type=socket.SOCK_STREAM))
        if not (token.strip() or ipaddress.ip_address(address[0]).is_loopback):
            raise UserError(
                f"--host {host}: other computers could connect, so a token is required; "
                "set ANIMATS_TOKEN, or give --token"
            )
        return socket.create_server(address, family=family, backlog=socket.SOMAXCONN)
    except (OSError, UnicodeError) as error:
        cause = str(getattr(error, "strerror", None) or error).partition(" (while")[0]
        raise UserError(f"cannot listen on {host}, port {port} ({cause})") from None


class Server:
    """It serves within a `with`. Leaving that ends every run, and completes its recording.

    A connection is a stranger until its hello is accepted, and again while it is sent away. Strangers take no
    agent's seat, and when there are too many the oldest gives way.
    """

    def __init__(self, listener: socket.socket, host: Host, token: str = "") -> None:
        self.address: tuple[str, int] = listener.getsockname()[:2]
        self._listener, self._host = listener, host
        self._token = _digest(token) if token.strip() else None
        self._lock = threading.Lock()
        self._threads: dict[Connection, threading.Thread] = {}
        self._strangers: dict[Connection, None] = {}
        self._seated: set[Connection] = set()
        self._closing = threading.Event()
        self._doorman = threading.Thread(target=self._accept, daemon=True)

    def __enter__(self) -> Self:
        self._listener.settimeout(_POLL_SECONDS)
        self._doorman.start()
        return self

    def __exit__(self, *raised: object) -> None:
        self._closing.set()
        self._doorman.join()
        self._listener.close()
        with self._lock:
            threads = dict(self._threads)
        for link in threads:
            link.interrupt("the server is closing")
        deadline = time.monotonic() + _GRACE_SECONDS
        for link, thread in threads.items():
            thread.join(max(deadline - time.monotonic(), 0))
            link.cut()
        for thread in threads.values():
            thread.join()

    def _accept(self) -> None:
        while not self._closing.is_set():
            try:
                connection, _ = self._listener.accept()
            except TimeoutError:
                continue
            except OSError:  # such as too many open files, which passes as connections end
                self._closing.wait(_POLL_SECONDS)
                continue
            link = Connection(connection, MAX_HELLO_BYTES, self._host.limits.hello_seconds)
            thread = threading.Thread(target=self._attend, args=(link, connection), daemon=True)
            with self._lock:
                self._threads[link] = thread
                self._add_stranger(link)
            thread.start()

    def _attend(self, link: Connection, connection: socket.socket) -> None:
        try:
            last_line = encoded(self._converse(link))
            with self._lock:  # first, so that an agent that comes straight back finds its seat free
                self._seated.discard(link)
                self._add_stranger(link)
            link.timeout = self._host.limits.hello_seconds
            link.part(last_line)
        finally:
            with self._lock:
                connection.close()
                self._seated.discard(link)
                self._strangers.pop(link, None)
                del self._threads[link]

    def _converse(self, link: Connection) -> Fields:
        """Returns the last message."""
        try:
            check_protocol(message := link.receive())
            token = _digest(Hello.read(message).token)
            if self._token and not hmac.compare_digest(token, self._token):
                raise UserError("the token is missing or wrong")
            self._seat(link)
            return {"type": "result", "result": self._host.serve(link)}
        except UserError as error:
            return {"type": "error", "message": sanitized(error)}

    def _seat(self, link: Connection) -> None:
        limits = self._host.limits
        with self._lock:
            if len(self._seated) >= limits.connections:
                raise UserError(f"the server is full: its limit is {limits.connections} at once")
            self._strangers.pop(link, None)
            self._seated.add(link)
        link.max_bytes, link.timeout = limits.message_bytes, limits.idle_seconds

    def _add_stranger(self, link: Connection) -> None:
        if link.interruption:
            return
        self._strangers[link] = None
        if len(self._strangers) > MAX_PENDING:
            oldest = next(iter(self._strangers))
            del self._strangers[oldest]
            oldest.interrupt("too many connections have yet to say hello")


def _digest(token: str) -> bytes:
    """Digests are of one length, so the time that comparing takes tells nothing."""
    return hashlib.sha256(token.strip().encode(errors="replace")).digest()
