"""Runs one of the engine's commands, and answers its calls of this process's objects on the calling thread."""

from __future__ import annotations

import os
import selectors
import socket
import sys
import time
from collections.abc import Mapping
from contextlib import ExitStack
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from tickgap import node
from tickgap.bridge import Bridge
from tickgap.channel import Channel, InputError, describe
from tickgap.engine import Engine, borrowed_engine
from tickgap.objects import FOLDER_VARIABLE, Objects
from tickgap.randomness import borrowed_generators
from tickgap.user_files import borrowed_imports

QUIET_SECONDS = 2.0
REDRAW_SECONDS = 0.2
# The shortest limit, in bytes, among the usual operating systems.
LONGEST_SOCKET_PATH = 100


def in_notebook() -> bool:
    return "ipykernel" in sys.modules


class Progress:
    """One line on stderr, once a run has taken a while and where somebody may be watching."""

    def __init__(self) -> None:
        self.due = time.monotonic() + QUIET_SECONDS if in_notebook() or sys.stderr.isatty() else float("inf")
        self.width = 0

    def show(self, activity: str, done: int, total: int) -> None:
        if time.monotonic() >= self.due:
            self.due = time.monotonic() + REDRAW_SECONDS
            self.write(f"{activity}: {done:,} of {total:,}")

    def write(self, line: str = "") -> None:
        if line or self.width:
            print(f"\r{line:<{self.width}}", end="" if line else "\r", file=sys.stderr, flush=True)
        self.width = len(line)


class Call:
    def __init__(self, folder: Path, objects: Objects | None) -> None:
        self.folder, self.objects = folder, objects
        self.selector = selectors.DefaultSelector()
        self.progress = Progress()
        self.stack = ExitStack()
        self.outcome: dict[str, Any] | None = None
        # Some calls are only checks, whose exceptions the engine ignores.
        self.faults: list[BaseException] = []

    def run(self, request: Mapping[str, Any]) -> dict[str, Any]:
        with borrowed_engine() as engine, self.stack:
            self.stack.enter_context(self.selector)
            self.stack.callback(self.progress.write)
            engine.send(
                "run",
                {**request, "folder": self.folder, "caller": self._listen() if self.objects else None},
                {**node.environment(), FOLDER_VARIABLE: str(self.folder)},
            )
            self.selector.register(engine.replies, selectors.EVENT_READ, lambda: self._hear(engine))
            while self.outcome is None:
                for key, _ in self.selector.select():
                    key.data()
        if "error" not in self.outcome:
            return dict(self.outcome["outcome"])
        message = self.outcome["error"]
        for fault in reversed(self.faults):
            if describe(fault) in message:
                if hasattr(fault, "add_note"):
                    fault.add_note(f"tickgap: {message.split(describe(fault))[0].rstrip(': ')}")
                raise fault
        raise InputError(message, self.outcome["code"])

    def _listen(self) -> str:
        """Opens the socket, in a folder that only this user can enter."""
        self.stack.enter_context(borrowed_generators())
        self.stack.enter_context(borrowed_imports())
        listener = self.stack.enter_context(socket.socket(socket.AF_UNIX))
        path = self.folder / "caller"
        if len(os.fsencode(path)) > LONGEST_SOCKET_PATH:
            path = Path(self.stack.enter_context(TemporaryDirectory(prefix="tickgap-", dir="/tmp")), path.name)
        listener.bind(str(path))
        listener.listen()
        self.selector.register(listener, selectors.EVENT_READ, lambda: self._accept(listener))
        return str(listener.getsockname())

    def _hear(self, engine: Engine) -> None:
        for event in engine.events():
            if "progress" in event:
                self.progress.show(**event["progress"])
            elif "notice" in event:
                self.progress.write()
                print(event["notice"], file=sys.stderr)
            else:
                self.outcome = event

    def _accept(self, listener: socket.socket) -> None:
        assert self.objects
        connection = self.stack.enter_context(listener.accept()[0])
        bridge = Bridge(self.objects)
        self.stack.callback(bridge.close)
        channel = Channel(bridge, connection.recv, connection.sendall, on_fault=self._keep)

        def answer() -> None:
            if not channel.answer_all():
                self.selector.unregister(connection)

        self.selector.register(connection, selectors.EVENT_READ, answer)

    def _keep(self, fault: BaseException) -> None:
        if not isinstance(fault, Exception):
            raise fault
        if not isinstance(fault, InputError):
            self.faults.append(fault)
