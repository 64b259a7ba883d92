"""The Node process that does the package's work. src/cli/python-engine.ts is its other end."""

from __future__ import annotations

import atexit
import json
import os
import signal
import subprocess
from collections.abc import Iterator, Mapping
from contextlib import contextmanager, suppress
from typing import Any

from tickgap import node
from tickgap.channel import InputError

GRACE_SECONDS = 2.0


def to_json(value: Any) -> str:
    def plain(part: Any) -> Any:
        return part.tolist() if hasattr(part, "tolist") else os.fspath(part)

    try:
        return json.dumps(value, default=plain, allow_nan=False)
    except ValueError:
        raise InputError("An option is NaN or infinite, but every number must be finite.") from None


class Engine:
    def __init__(self) -> None:
        self.process = subprocess.Popen(
            [node.find_node(), node.script("python-engine")],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            bufsize=0,
            # Ctrl-C is for Python alone, which then ends the engine.
            start_new_session=True,
        )
        assert self.process.stdin and self.process.stdout
        self.requests, self.replies = self.process.stdin, self.process.stdout
        self.unread = bytearray()

    def send(self, method: str, given: Mapping[str, Any], env: Mapping[str, str] | None = None) -> None:
        rest = memoryview(f"{to_json({'method': method, 'input': given, 'cwd': os.getcwd(), 'env': env})}\n".encode())
        while rest:
            rest = rest[self.requests.write(rest) :]

    def events(self) -> list[dict[str, Any]]:
        """Waits for output from the engine, and returns the complete events in it."""
        piece = self.replies.read(1 << 16)
        if not piece:
            raise RuntimeError("tickgap's engine ended without an answer.")
        self.unread += piece
        if b"\n" not in piece:
            return []
        *lines, self.unread = self.unread.split(b"\n")
        return [json.loads(line) for line in lines]

    def stop(self) -> None:
        """Closes the engine's input, which makes it shut down cleanly."""
        with suppress(BrokenPipeError):
            self.requests.close()
        self.replies.close()
        try:
            self.process.wait(GRACE_SECONDS)
        except subprocess.TimeoutExpired:
            self.kill()

    def kill(self) -> None:
        with suppress(ProcessLookupError):
            os.killpg(self.process.pid, signal.SIGKILL)
        self.process.wait()
        self.requests.close()
        self.replies.close()


# Keyed by process id, since a fork inherits its parent's engine, and must neither use nor stop it.
_idle: dict[int, list[Engine]] = {}


@atexit.register
def _end_idle() -> None:
    for engine in _idle.pop(os.getpid(), []):
        engine.kill()


@contextmanager
def borrowed_engine() -> Iterator[Engine]:
    """Calls that follow each other share one engine. A call that is made during another gets one of its own."""
    idle = _idle.setdefault(os.getpid(), [])
    try:
        while (engine := idle.pop()).process.poll() is not None:
            engine.stop()
    except IndexError:
        engine = Engine()
    try:
        yield engine
    except BaseException:
        # After Ctrl-C the reply would be taken for the next request's.
        engine.stop()
        raise
    idle.append(engine)


def ask(method: str, **given: Any) -> Any:
    """Sends a request that needs no callbacks into this process, and returns the reply."""
    with borrowed_engine() as engine:
        engine.send(method, given)
        while not (events := engine.events()):
            pass
    if "error" in events[0]:
        raise InputError(events[0]["error"], events[0]["code"])
    return events[0].get("outcome")
