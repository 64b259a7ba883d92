"""A lane is one of several episodes that are played together, with its client, timeline and counts."""

from __future__ import annotations

import struct
from base64 import b64decode
from collections.abc import Callable, Iterable, Iterator
from typing import Any

from tickgap import Timing
from tickgap.client import Client
from tickgap.tally import Fingerprint, Tally


def read_block(text: str) -> Iterator[tuple[int, ...]]:
    return struct.iter_unpack("4q", b64decode(text))


class Timeline:
    """A cursor over the requests whose answers are used.

    The engine sends them in blocks: see loaders/python/timeline.ts.
    """

    # The ticks of the current request.
    observed_at = sent_at = arrives_at = in_force_at = 0
    # With a forecaster, its `Outlook`.
    outlook: Any = None

    def __init__(self, client: Client) -> None:
        self.client = client
        self.requests: Iterator[tuple[int, ...]] = iter(())

    def go_on(self, block: Iterable[tuple[int, ...]]) -> None:
        """Moves to the first request of the next block."""
        self.requests = iter(block)
        self.observed_at, self.sent_at, self.arrives_at, self.in_force_at = next(self.requests)

    def submit(self, decision: Any) -> bool:
        """Answers the current request and moves to the next.

        Returns False if the engine must send another block first.
        """
        self.client.receive(decision, self.arrives_at, self.in_force_at)
        request = next(self.requests, None)
        if request is None:
            return False
        self.observed_at, self.sent_at, self.arrives_at, self.in_force_at = request
        return True

    def awaited(self) -> int:
        return self.client.awaited(self.sent_at) if self.client.coming else 0

    def timing(self) -> Timing:
        real = self.client.timing(self.sent_at)
        return self.outlook.timing(real) if self.outlook else real


class Lane(Timeline):
    def __init__(self, place: int, seed: int, client: Client, tally: Tally, fingerprint: bool) -> None:
        super().__init__(client)
        self.place, self.seed, self.tally = place, seed, tally
        self.fingerprint = Fingerprint() if fingerprint else None
        # The policy's `observe` hook. It gets every tick's observation, and must not keep a reference to it.
        self.hook: Callable[[Any], Any] | None = None

    def outcome(self) -> dict[str, Any]:
        """Returns the outcome with its keys in the engine's order, since a probe hashes this JSON."""
        counted = self.client.counts()
        outcome = {"ticks": counted.pop("ticks"), "decisions": counted.pop("decisions"), "counts": self.tally.counts()}
        outcome.update(counted, chunked=self.client.has_chunks)
        return {**outcome, "fingerprint": self.fingerprint.hash.hexdigest()} if self.fingerprint else outcome


def hand_out(lanes: list[Lane], blocks: list[str | None]) -> None:
    """Gives each lane its block. None means the same as the previous block, which is then decoded only once."""
    block: Iterable[tuple[int, ...]] = ()
    for lane, text, following in zip(lanes, blocks, [*blocks[1:], ""]):
        if text is not None:
            block = list(read_block(text)) if following is None else read_block(text)
        lane.go_on(block)
