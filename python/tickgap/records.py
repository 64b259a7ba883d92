"""What a controller keeps: a log of its requests, and in a simulator a recording of the episode."""

from __future__ import annotations

import json
import os
from collections.abc import Mapping
from functools import partial
from typing import Any

from tickgap import Chunk
from tickgap.calls import Call, Threads
from tickgap.channel import InputError
from tickgap.client import GOES_ON

LOG_VERSION = 1
RECORDING_VERSION = 2
# A recording of a longer episode is given up, so that memory stays bounded.
MOST_RECORDED_TICKS = 100_000


class RequestLog:
    """A line of JSON for each request. A thread of its own appends them, since a disk can stall."""

    def __init__(self, path: str | os.PathLike[str]) -> None:
        try:
            self.file = open(path, "a", buffering=1)  # noqa: SIM115
        except OSError as error:
            raise InputError(f"Cannot write to {path}: {(error.strerror or str(error)).lower()}.") from None
        self.writer = Threads(1)
        self.fault: OSError | None = None

    def add(self, episode: int, call: Call) -> None:
        line = {"version": LOG_VERSION, "episode": episode, "tick": call.sent_at}
        self.writer.tasks.put(partial(self._write, {**line, "latency_ms": _ms(call.latency_s), "status": call.status}))

    def _write(self, line: dict[str, Any]) -> None:
        try:
            self.file.write(f"{json.dumps(line)}\n")
        except OSError as error:
            self.fault = error

    def close(self, wait_s: float) -> None:
        self.writer.close(wait_s)
        self.file.close()
        if self.fault:
            raise self.fault


def _ms(seconds: float) -> float:
    return round(1000 * seconds, 3)


def plain(value: Any) -> Any:
    """Converts a value to JSON with seven digits, which is more precise than the fidelity check needs."""
    value = value.tolist() if hasattr(value, "tolist") else value
    if isinstance(value, Mapping):
        return {key: plain(part) for key, part in value.items()}
    if isinstance(value, (list, tuple)):
        return [plain(part) for part in value]
    return float(f"{value:.7g}") if isinstance(value, float) else value


def _answer(decision: Any) -> dict[str, Any]:
    if decision is GOES_ON:
        return {}
    return {"chunk": plain(decision.actions)} if type(decision) is Chunk else {"action": plain(decision)}


class Recording:
    """One episode. src/emulator/controlled.ts reads it."""

    def __init__(self, seed: int, actions: list[Any]) -> None:
        self.seed, self.actions = seed, actions
        self.ended: list[tuple[Call, int]] = []

    def to_json(self, pending: list[Any], ended_at: int, counts: Mapping[str, float]) -> dict[str, Any]:
        # An answer that was still on its way arrives after the end.
        calls = sorted([*self.ended, *((call, ended_at) for call in pending)], key=lambda pair: pair[0].sent_at)
        requests = [
            {"sentAt": call.sent_at, "gap": at - call.sent_at, "latencyMs": _ms(call.latency_s), "status": call.status}
            for call, at in calls
        ]
        for request, (call, _) in zip(requests, calls):
            if call in pending:
                request["status"] = "pending"
        return {
            "version": RECORDING_VERSION,
            "seed": self.seed,
            "requests": requests,
            "answers": [_answer(call.decision) for call, _ in self.ended if call.decision is not None],
            "actions": plain(self.actions[:ended_at]),
            "counts": {name: float(count) for name, count in counts.items()},
        }
