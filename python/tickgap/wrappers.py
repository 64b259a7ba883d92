"""The settings that change how often a policy is called, and which of its decisions is handed on."""

from __future__ import annotations

from collections import deque
from collections.abc import Callable
from typing import Any

from tickgap import Chunk
from tickgap.channel import InputError
from tickgap.client import GOES_ON

Decide = Callable[[Any], Any]


def _draining(decide: Decide, length: int) -> Decide:
    """Implements queue=: calls a policy that has its own action queue `length` times, and returns a chunk."""

    def drain(observation: Any) -> Chunk:
        actions = [decide(observation) for _ in range(length)]
        if any(type(action) is Chunk for action in actions):
            raise InputError("queue= is for a policy that gives one action a call, but this one gave a chunk.")
        return Chunk(actions)

    return drain


def _held_and_stale(decide: Decide, observed_at: Callable[[], int], idle: Any, hold: int, stale: int) -> Decide:
    """Implements hold= and stale=: repeats a decision for `hold` more ticks, or answers with one that is `stale` ticks
    old.
    """
    made: deque[tuple[int, Any]] = deque()
    held_until, latest = -1, idle

    def answer(observation: Any) -> Any:
        nonlocal held_until, latest
        tick, before = observed_at(), latest
        if not hold or tick > held_until:
            held_until = tick + hold
            made.append((tick, decide(observation)))
        while made and made[0][0] <= tick - stale:
            latest = made.popleft()[1]
        # A chunk that is handed out again must not restart.
        return GOES_ON if latest is before and type(latest) is Chunk else latest

    return answer


def wrapped(
    decide: Decide, observed_at: Callable[[], int], idle: Any, queue: int = 1, hold: int = 0, stale: int = 0
) -> Decide:
    """Wraps one episode's player in queue=, hold= and stale=."""
    whole = _draining(decide, queue) if queue > 1 else decide
    return _held_and_stale(whole, observed_at, idle, hold, stale) if hold or stale else whole
