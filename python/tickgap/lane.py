"""One episode among those that are played together: its client, its timeline and what is kept of it."""

from __future__ import annotations

import struct
from base64 import b64decode
from collections.abc import Callable, Iterator
from typing import Any

from tickgap import Timing
from tickgap.client import Client
from tickgap.tally import Fingerprint, Tally


class Timeline:
    """The requests whose answers are used. The engine sends them in blocks, as src/loaders/python/timeline.ts says."""

    # Those of the present request.
    observed_at = sent_at = arrives_at = in_force_at = 0

    def __init__(self, client: Client) -> None:
        self.client = client
        self.requests: Iterator[tuple[int, ...]] = iter(())

    def go_on(self, block: str) -> None:
        """Moves to the first request of the next block."""
        self.requests = struct.iter_unpack("4q", b64decode(block))
        self.observed_at, self.sent_at, self.arrives_at, self.in_force_at = next(self.requests)

    def submit(self, decision: Any) -> bool:
        """Answers the present request and moves to the next. False where that needs another block."""
        self.client.receive(decision, self.arrives_at, self.in_force_at)
        request = next(self.requests, None)
        if request is None:
            return False
        self.observed_at, self.sent_at, self.arrives_at, self.in_force_at = request
        return True

    def awaited(self) -> int:
        return self.client.awaited(self.sent_at) if self.client.coming else 0

    def timing(self) -> Timing:
        return self.client.timing(self.sent_at)


class Lane(Timeline):
    def __init__(self, place: int, seed: int, client: Client, tally: Tally, fingerprint: bool) -> None:
        super().__init__(client)
        self.place, self.seed, self.tally = place, seed, tally
        self.fingerprint = Fingerprint() if fingerprint else None
        # Is shown every tick's observation, which it must not keep.
        self.hook: Callable[[Any], Any] | None = None

    def outcome(self) -> dict[str, Any]:
        """In the order of the engine's own, since a probe is a hash of this."""
        counted = self.client.counts()
        outcome = {"ticks": counted.pop("ticks"), "decisions": counted.pop("decisions"), "counts": self.tally.counts()}
        outcome.update(counted, chunked=self.client.has_chunks)
        return {**outcome, "fingerprint": self.fingerprint.hash.hexdigest()} if self.fingerprint else outcome
