"""Servers and clients for the tests, all on loopback ports that the system picks."""

import json
import socket
import threading
from contextlib import contextmanager, suppress
from queue import Queue

from scenes.remote.host import Host
from scenes.remote.limits import Limits
from scenes.remote.server import Server, listen
from scenes.simulation.batching import run_all

TIMEOUT = 120  # seconds, so that kernels can be compiled


def locally(scene, seed):
    """The result of the same run without a socket."""
    return run_all([scene], range(seed, seed + 1))[0]


@contextmanager
def serving(scene, token="", limits=None, share_seed=True, **options):
    """A running server, with its `host` and a queue of `reports` of the runs that have ended."""
    reports = Queue()
    host = Host(scene, reports.put, limits or Limits(idle_seconds=TIMEOUT), share_seed=share_seed, **options)
    with Server(listen("127.0.0.1", 0, token), host, token) as server:
        server.host, server.reports = host, reports
        yield server


def next_report(server):
    return server.reports.get(timeout=TIMEOUT)


class RawClient:
    """A client that sends only the messages that it is given."""

    def __init__(self, server):
        self.socket = socket.create_connection(server.address, TIMEOUT)
        self.lines = self.socket.makefile("rb")

    def __enter__(self):
        return self

    def __exit__(self, *raised):
        self.lines.close()
        self.socket.close()

    def send(self, **message):
        self.socket.sendall(json.dumps(message).encode() + b"\n")

    def receive(self):
        return json.loads(self.lines.readline())

    def ask(self, **message):
        self.send(**message)
        return self.receive()

    def join(self, token="", **more):
        """The welcome, the rules and the first percept."""
        return self.ask(type="hello", protocol=1, token=token), self.ask(type="join", **more), self.receive()

    def finish(self, action):
        """Repeat an action until the result comes."""
        while (message := self.ask(type="action", action=action))["type"] == "percept":
            pass
        return message["result"]


@contextmanager
def scripted(*lines):
    """A mock server that sends these messages or bytes, whatever it is told. Gives its address."""

    def answer():
        with suppress(OSError), listener.accept()[0] as connection:
            for line in lines:
                connection.sendall(line if isinstance(line, bytes) else json.dumps(line).encode() + b"\n")
            while connection.recv(65536):
                pass

    with socket.create_server(("127.0.0.1", 0)) as listener:
        listener.settimeout(TIMEOUT)
        thread = threading.Thread(target=answer)
        thread.start()
        yield listener.getsockname()
        thread.join()
