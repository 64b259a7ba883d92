"""The play loop. It steps several episodes together, and asks for all the decisions that are due at once.

It is a generator, which stops wherever it needs the engine: for more of a timeline, or for a decision of a policy that
lives elsewhere. src/loaders/python/scene-runner.ts is the other end.
"""

from __future__ import annotations

from collections.abc import Callable, Generator
from itertools import count
from typing import Any

from tickgap import Chunk
from tickgap.askers import Ask
from tickgap.channel import InputError, as_bytes
from tickgap.client import GOES_ON
from tickgap.foresight import HOOK_REFUSAL, look_ahead, single
from tickgap.lane import Lane, hand_out, read_block
from tickgap.scene import Scene
from tickgap.worlds import Foreseen, World

Playing = Generator[dict[str, Any], Any, None]


class Relay:
    """Passes each request to the engine, with the ticks before it if its policy wants to see every one."""

    def __init__(self, world: World, scene: Scene, read_action: Callable[[Any], Any]) -> None:
        self.world, self.scene, self.read_action = world, scene, read_action
        self.passed: list[tuple[int, int, Any]] = []
        self.is_showing = True

    def watch(self, lane: Lane) -> None:
        ticks = count()

        def note(observation: Any) -> None:
            tick = next(ticks)
            if self.is_showing:
                self.passed.append((lane.place, tick, as_bytes(observation)))

        lane.hook = note

    def take_passed(self) -> list[tuple[int, int, Any]]:
        passed, self.passed = self.passed, []
        return passed

    def ask(self, lane: Lane) -> Playing:
        foresight = self.world.foresight if isinstance(self.world, Foreseen) else None
        if foresight and foresight.rollout:
            actions: list[Any] = []
            while len(actions) < foresight.rollout:
                look_ahead(foresight.forecaster, [lane.outlook], [actions[-1:] * self.scene.period_ticks])
                rolled = {"actions": list(actions), "isLast": len(actions) + 1 == foresight.rollout}
                decision, block = yield from self._decide(lane, {"rolled": rolled})
                actions.append(single(decision))
                if self.is_showing:
                    raise InputError(HOOK_REFUSAL)
            decision = Chunk(actions)
        else:
            decision, block = yield from self._decide(lane, {})
        lane.submit(decision)
        lane.go_on(read_block(block))

    def _decide(self, lane: Lane, further: dict[str, Any]) -> Generator[dict[str, Any], Any, tuple[Any, str]]:
        self.lane, self.observation = lane, self.world.observation(lane)
        asked = {
            "place": lane.place,
            "observation": as_bytes(self.observation),
            "words": self.scene.words.about(self.observation),
            "earned": self.world.earned(lane),
            "timing": {**lane.timing()._asdict(), "awaited": lane.awaited()},
        }
        reply = yield {"asked": {**asked, **further}, "passed": self.take_passed()}
        actions = [self.read_action(action) for action in reply["actions"]]
        self.is_showing = reply["isShowing"]
        return GOES_ON if reply["goesOn"] else Chunk(actions) if reply["isChunk"] else actions[0], reply["block"]


def play(world: World, lanes: list[Lane], ask: Ask | Relay) -> Playing:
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
