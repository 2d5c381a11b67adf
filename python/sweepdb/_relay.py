"""Lets a spawned child process report to its parent's run."""

from __future__ import annotations

import contextlib
import os
import threading
from collections.abc import Callable
from multiprocessing import connection
from typing import Any


class Relay:
    """Passes on what children send. Only a process that was given the run has the key."""

    def __init__(self, send: Callable[[bytes], None]) -> None:
        self._key = os.urandom(16)
        self._listener = connection.Listener(authkey=self._key)
        self._send = send
        threading.Thread(target=self._accept, daemon=True).start()

    def ticket(self) -> tuple[Any, bytes]:
        return self._listener.address, self._key

    def _accept(self) -> None:
        with contextlib.suppress(OSError):
            while True:
                threading.Thread(target=self._serve, args=(self._listener.accept(),), daemon=True).start()

    def _serve(self, child: connection.Connection) -> None:
        # The child waits for each answer, so nothing is on its way when the parent ends the run.
        with child, contextlib.suppress(EOFError, OSError, RuntimeError):
            while True:
                self._send(child.recv_bytes())
                child.send_bytes(b"")


def sender(ticket: tuple[Any, bytes]) -> Callable[[bytes], None]:
    """Return the child's end."""
    parent = connection.Client(ticket[0], authkey=ticket[1])

    def send(data: bytes) -> None:
        parent.send_bytes(data)
        parent.recv_bytes()

    return send
