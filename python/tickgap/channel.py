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
from typing import Any, BinaryIO

# Descriptors of our own, which nothing that prints or reads the standard streams can disturb.
REQUESTS, REPLIES, LIFELINE = 3, 4, 5
BEAT_SECONDS = 0.05
GRACE_SECONDS = 1.0
NOT_FINITE = "$number"
ARRAY = "$array"
# What JavaScript has a typed array for, in the byte order of every machine that Node runs this on.
SENT_AS_BYTES = {"|b1", "|u1", "|i1", "<u2", "<i2", "<u4", "<i4", "<u8", "<i8", "<f4", "<f8"}

_next_beat = 0.0


class InputError(Exception):
    """A fault in what the user gave us. Its message says it all, so it travels without a traceback."""


def beat() -> None:
    """Restarts the time-out. A request that makes many calls of users' code beats between them."""
    global _next_beat
    now = time.monotonic()
    if now >= _next_beat:
        _next_beat = now + BEAT_SECONDS
        os.write(REPLIES, b"\n")


class _Bytes:
    def __init__(self, array: Any) -> None:
        self.data = array.tobytes()
        self.tag = {ARRAY: [array.dtype.str, array.shape, len(self.data)]}


def as_bytes(value: Any) -> Any:
    """Marks the NumPy arrays in a value to travel as their bytes, as they are now. Any others travel as lists."""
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


def _decoder(requests: BinaryIO) -> json.JSONDecoder:
    def untag(fields: dict[str, Any]) -> Any:
        if ARRAY not in fields:
            return float(fields[NOT_FINITE]) if NOT_FINITE in fields else fields
        import numpy as np

        dtype, shape, length = fields[ARRAY]
        return np.frombuffer(bytearray(requests.read(length)), dtype).reshape(shape)

    return json.JSONDecoder(object_hook=untag)


def _describe(error: BaseException) -> str:
    if isinstance(error, InputError):
        return str(error)
    ours = (str(Path(__file__).parent.parent) + os.sep, "<frozen ")
    report = traceback.TracebackException.from_exception(error)
    report.stack[:] = [frame for frame in report.stack if not frame.filename.startswith(ours)]
    text = "".join(report.format()).strip()
    if isinstance(error, ModuleNotFoundError):
        text += f"\n{sys.executable} has no {error.name}. Install it there, or name another interpreter with --python."
    return text


def _end_with_parent() -> None:
    """The lifeline closes when its owner is gone, however that came about."""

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
    """Answers each request with the method of its name, until the other end closes. Replies carry what was read.

    Import third-party packages inside the methods, so that a missing one is reported like any other fault.
    """
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    for descriptor in (REQUESTS, REPLIES, LIFELINE):
        os.set_inheritable(descriptor, False)
    _end_with_parent()
    faulthandler.enable()
    # -B was for our own modules. Large packages start much faster with their caches.
    sys.dont_write_bytecode = bool(os.environ.get("PYTHONDONTWRITEBYTECODE"))
    try:
        with open(REQUESTS, "rb") as requests, open(REPLIES, "wb") as replies:
            decoder = _decoder(requests)
            for line in requests:
                method, arguments = decoder.decode(line.decode())
                try:
                    reply = _encode({"value": getattr(handlers, method)(**arguments), "reads": take_reads()})
                except BaseException as error:  # sys.exit() in users' code is a fault to report too
                    reply = _encode({"error": _describe(error), "reads": take_reads()})
                replies.write(reply)
                replies.flush()
    except ConnectionError:
        pass  # The run was stopped before the reply.
