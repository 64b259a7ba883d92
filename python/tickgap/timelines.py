"""Asks the engine for the timelines that `RealTime` follows. One Node process serves all of a Python process."""

from __future__ import annotations

import atexit
import json
import os
import subprocess
import threading
from typing import Any

from tickgap import node
from tickgap.channel import InputError


class _Planner:
    def __init__(self) -> None:
        self.lock = threading.Lock()
        self.process: subprocess.Popen[bytes] | None = None

    def ask(self, request: dict[str, Any]) -> Any:
        with self.lock:
            if self.process is None:
                command = [node.find_node(), node.script("python-timelines")]
                self.process = subprocess.Popen(
                    command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, start_new_session=True
                )
            assert self.process.stdin and self.process.stdout
            try:
                self.process.stdin.write(f"{json.dumps(request)}\n".encode())
                self.process.stdin.flush()
                return json.loads(self.process.stdout.readline())
            except BaseException:
                # After Ctrl-C the reply would be taken for the next request's.
                self.stop()
                raise

    def stop(self) -> None:
        if self.process:
            self.process.kill()
            self.process.communicate()
        self.process = None


# By process, since a fork inherits its parent's, which it must neither use nor stop.
_planners: dict[int, _Planner] = {}


def _own_planner() -> _Planner:
    return _planners.setdefault(os.getpid(), _Planner())


atexit.register(lambda: _own_planner().stop())


def plan_requests(rules: dict[str, Any], seed: int, first: int) -> dict[str, Any]:
    """A `block` of a seed's timeline from this request on, and the client's `rules` as the engine has read them."""
    reply: dict[str, Any] = _own_planner().ask({"rules": rules, "seed": seed, "first": first})
    if "error" in reply:
        raise InputError(reply["error"])
    return reply
