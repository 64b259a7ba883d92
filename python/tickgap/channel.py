"""Python's end of src/loaders/python/process.ts: one line of JSON for each request, and one for its reply."""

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
from collections.abc import Callable
from pathlib import Path
from typing import Any

# Descriptors of our own, which nothing that prints or reads the standard streams can disturb.
REQUESTS, REPLIES, LIFELINE = 3, 4, 5
BEAT_SECONDS = 0.05
GRACE_SECONDS = 1.0
NOT_FINITE = "$number"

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


def _to_list(value: Any) -> Any:
    """NumPy's and PyTorch's arrays and scalars, without importing either."""
    if hasattr(value, "tolist"):
        return value.tolist()
    raise InputError(f"A {type(value).__name__} cannot leave Python. Use numbers, text, lists, dicts or arrays.")


def _encode(reply: Any) -> bytes:
    try:
        text = json.dumps(reply, default=_to_list, allow_nan=False)
    except ValueError:
        # JSON has no NaN or infinity, so they travel under a tag.
        tagged = json.loads(json.dumps(reply, default=_to_list), parse_constant=lambda name: {NOT_FINITE: name})
        text = json.dumps(tagged)
    return f"{text}\n".encode()


def _untag(fields: dict[str, Any]) -> Any:
    return float(fields[NOT_FINITE]) if NOT_FINITE in fields else fields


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
    decoder = json.JSONDecoder(object_hook=_untag)
    try:
        with open(REQUESTS, encoding="utf-8") as requests, open(REPLIES, "wb") as replies:
            for line in requests:
                method, arguments = decoder.decode(line)
                try:
                    reply = _encode({"value": getattr(handlers, method)(**arguments), "reads": take_reads()})
                except BaseException as error:  # sys.exit() in users' code is a fault to report too
                    reply = _encode({"error": _describe(error), "reads": take_reads()})
                replies.write(reply)
                replies.flush()
    except ConnectionError:
        pass  # The run was stopped before the reply.
