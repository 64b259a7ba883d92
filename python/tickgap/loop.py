"""The one loop. It steps lanes together, and asks for the decisions of all that are due.

It is a generator, which stops wherever it needs the engine: for more of a timeline, or for a decision of a policy that
lives elsewhere. src/loaders/python/scene-runner.ts is the other end.
"""

from __future__ import annotations

from collections.abc import Callable, Generator
from typing import Any

from tickgap import Chunk
from tickgap.askers import Ask
from tickgap.channel import as_bytes
from tickgap.client import GOES_ON
from tickgap.lane import Lane, hand_out, read_block
from tickgap.scene import Scene
from tickgap.worlds import Singles, Vector

Playing = Generator[dict[str, Any], Any, None]


class Relay:
    """Passes each request to the engine, with the ticks before it if its policy wants to see every one."""

    def __init__(self, world: Singles | Vector, scene: Scene, read_action: Callable[[Any], Any]) -> None:
        self.world, self.scene, self.read_action = world, scene, read_action
        self.passed: list[tuple[int, int, Any]] = []
        self.is_showing = True

    def watch(self, lane: Lane) -> None:
        def note(observation: Any) -> None:
            if self.is_showing:
                self.passed.append((lane.place, lane.client.tick, as_bytes(observation)))

        lane.hook = note

    def take_passed(self) -> list[tuple[int, int, Any]]:
        passed, self.passed = self.passed, []
        return passed

    def ask(self, lane: Lane) -> Playing:
        self.lane, self.observation = lane, self.world.observation(lane)
        asked = {
            "place": lane.place,
            "observation": as_bytes(self.observation),
            "words": self.scene.words.about(self.observation),
            "earned": self.world.earned(lane),
            "timing": {**lane.timing()._asdict(), "awaited": lane.awaited()},
        }
        reply = yield {"asked": asked, "passed": self.take_passed()}
        actions = [self.read_action(action) for action in reply["actions"]]
        lane.submit(GOES_ON if reply["goesOn"] else Chunk(actions) if reply["isChunk"] else actions[0])
        lane.go_on(read_block(reply["block"]))
        self.is_showing = reply["isShowing"]


def play(world: Singles | Vector, lanes: list[Lane], ask: Ask | Relay) -> Playing:
    for lane in lanes:
        if lane.hook:
            lane.hook(world.observation(lane))
    due, is_hashed = lanes, lanes[0].fingerprint is not None
    while due := world.advance(due):
        for lane in due if is_hashed else ():
            assert lane.fingerprint
            lane.fingerprint.add(world.observation(lane))
        if isinstance(ask, Relay):
            for lane in due:
                yield from ask.ask(lane)
            continue
        spent = []
        for lane, decision in zip(due, ask(due)):
            if not lane.submit(decision):
                spent.append(lane)
        if spent:
            hand_out(spent, (yield {"spent": [lane.place for lane in spent]}))
