"""Python's end of process.ts. A request or a reply is a line of JSON, and then the bytes of its arrays."""

from __future__ import annotations

import faulthandler
import json
import math
import os
import signal
import sys
import threading
import time
import traceback
from collections.abc import Callable, Mapping
from pathlib import Path
from typing import Any

# Separate file descriptors, so that code which prints or reads the standard streams cannot corrupt the protocol.
REQUESTS, REPLIES, LIFELINE = 3, 4, 5
BEAT_SECONDS = 0.05
GRACE_SECONDS = 1.0
NOT_FINITE = "$number"
ARRAY = "$array"
# The dtypes that JavaScript has typed arrays for, little-endian as on every supported machine.
SENT_AS_BYTES = {"|b1", "|u1", "|i1", "<u2", "<i2", "<u4", "<i4", "<u8", "<i8", "<f4", "<f8"}

_next_beat = 0.0
_answering: Channel | None = None


class InputError(ValueError):
    """An error in the user's input. The message names the cause, so it is reported without a traceback."""

    def __init__(self, message: str, code: str = "invalid-input") -> None:
        super().__init__(message)
        self.code = code
        """The kind of error, such as "hidden-queue". Messages may be reworded, and codes stay."""


def beat() -> None:
    """Sends a heartbeat, which restarts the engine's time-out. A long request sends one between calls of user code."""
    global _next_beat
    now = time.monotonic()
    if now >= _next_beat and _answering:
        _next_beat = now + BEAT_SECONDS
        _answering.send(b"\n")


class _Bytes:
    def __init__(self, array: Any) -> None:
        self.data = array.tobytes()
        self.tag = {ARRAY: [array.dtype.str, array.shape, len(self.data)]}


def as_bytes(value: Any) -> Any:
    """Marks a value's NumPy arrays to be sent as raw bytes, copied now. Unmarked arrays are sent as lists."""
    if type(value).__name__ == "ndarray" and value.dtype.str in SENT_AS_BYTES:
        return _Bytes(value)
    if isinstance(value, Mapping):
        return {key: as_bytes(part) for key, part in value.items()}
    return [as_bytes(part) for part in value] if isinstance(value, (list, tuple)) else value


def _encode(reply: Any) -> bytes:
    arrays: list[bytes] = []

    def to_json(value: Any) -> Any:
        if isinstance(value, _Bytes):
            arrays.append(value.data)
            return {**value.tag, "at": len(arrays) - 1}
        # NumPy's and PyTorch's arrays and scalars, without importing either.
        if hasattr(value, "tolist"):
            return value.tolist()
        raise InputError(f"A {type(value).__name__} cannot leave Python. Use numbers, text, lists, dicts or arrays.")

    try:
        text = json.dumps(reply, default=to_json, allow_nan=False)
    except ValueError:
        # JSON has no NaN or infinity, so they travel under a tag.
        arrays.clear()
        text = json.dumps(
            json.loads(json.dumps(reply, default=to_json), parse_constant=lambda name: {NOT_FINITE: name})
        )
    return b"".join([f"{text}\n".encode(), *arrays])


def describe(error: BaseException) -> str:
    if isinstance(error, InputError):
        return str(error)
    ours = (str(Path(__file__).parent) + os.sep, "<frozen ")
    report = traceback.TracebackException.from_exception(error)
    report.stack[:] = [frame for frame in report.stack if not frame.filename.startswith(ours)]
    text = "".join(report.format()).strip()
    if isinstance(error, ModuleNotFoundError):
        text += f"\n{sys.executable} has no {error.name}. Install it there, or name another interpreter with --python."
    return text


class Channel:
    """Dispatches each request to the handler method of that name. Replies list the files that user code has read."""

    def __init__(
        self,
        handlers: object,
        receive: Callable[[int], bytes],
        send: Callable[[bytes], Any],
        take_reads: Callable[[], Any] = lambda: None,
        on_fault: Callable[[BaseException], None] = lambda fault: None,
    ) -> None:
        self.handlers, self.receive, self.send = handlers, receive, send
        self.take_reads, self.on_fault = take_reads, on_fault
        self.unread = bytearray()
        self.decoder = json.JSONDecoder(object_hook=self._untag)

    def answer_all(self) -> bool:
        """Waits for a request, and answers it and any that came with it. False once the other end has closed."""
        try:
            while True:
                searched = 0
                while (end := self.unread.find(b"\n", searched)) < 0:
                    searched = len(self.unread)
                    self._receive_more()
                self.send(self._answer(*self.decoder.decode(self._take(end + 1).decode())))
                if not self.unread:
                    return True
        except ConnectionError:
            return False

    def _answer(self, method: str, arguments: dict[str, Any]) -> bytes:
        global _answering
        # Users' code may begin a run of its own, whose requests are answered within this one.
        outer, _answering = _answering, self
        try:
            return _encode({"value": getattr(self.handlers, method)(**arguments), "reads": self.take_reads()})
        except BaseException as error:  # sys.exit() in users' code is a fault to report too
            self.on_fault(error)
            code = error.code if isinstance(error, InputError) else "user-code-failed"
            return _encode({"error": describe(error), "code": code, "reads": self.take_reads()})
        finally:
            _answering = outer

    def _receive_more(self) -> None:
        piece = self.receive(1 << 16)
        if not piece:
            raise ConnectionError
        self.unread += piece

    def _take(self, length: int) -> bytearray:
        while len(self.unread) < length:
            self._receive_more()
        taken = self.unread[:length]
        del self.unread[:length]
        return taken

    def _untag(self, fields: dict[str, Any]) -> Any:
        if ARRAY not in fields:
            return float(fields[NOT_FINITE]) if NOT_FINITE in fields else fields
        import numpy as np

        dtype, shape, length = fields[ARRAY]
        return np.frombuffer(self._take(length), dtype).reshape(shape)


def _end_with_parent() -> None:
    """Ends this process when the lifeline pipe closes, which happens however the parent exits."""

    def watch() -> None:
        os.read(LIFELINE, 1)
        os._exit(1)

    if sys.platform == "win32":
        threading.Thread(target=watch, daemon=True).start()
        return
    # A process, since a thread would never run while a busy extension holds the interpreter's lock.
    server = os.getpid()
    if os.fork() != 0:
        return
    try:
        os.closerange(0, LIFELINE)
        os.read(LIFELINE, 1)
    finally:
        for _ in range(math.ceil(GRACE_SECONDS / BEAT_SECONDS)):
            if os.getppid() == server:
                time.sleep(BEAT_SECONDS)
        # The whole group, so that a simulator that the scene started goes too.
        os.killpg(0, signal.SIGKILL)


def serve(handlers: object, take_reads: Callable[[], Any] = lambda: None) -> None:
    """Answers requests on this process's descriptors, until the other end closes.

    Import third-party packages inside the methods, so that a missing one is reported like any other fault.
    """
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    for descriptor in (REQUESTS, REPLIES, LIFELINE):
        os.set_inheritable(descriptor, False)
    _end_with_parent()
    faulthandler.enable()
    # -B was meant for tickgap's own modules. Large packages start much faster with their bytecode caches.
    sys.dont_write_bytecode = bool(os.environ.get("PYTHONDONTWRITEBYTECODE"))

    def send(reply: bytes) -> None:
        rest = memoryview(reply)
        while rest:
            rest = rest[os.write(REPLIES, rest) :]

    channel = Channel(handlers, lambda most: os.read(REQUESTS, most), send, take_reads)
    while channel.answer_all():
        pass
