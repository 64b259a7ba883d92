"""How the lanes that stand at a request get their decisions from a policy of this process."""

from __future__ import annotations

from collections import deque
from collections.abc import Callable
from typing import Any

from tickgap import Chunk
from tickgap.adapter import Loaded, has_parameter
from tickgap.channel import InputError, beat
from tickgap.client import GOES_ON
from tickgap.lane import Lane
from tickgap.randomness import Player, Stream
from tickgap.scene import Scene
from tickgap.spaces import copy_of
from tickgap.stacking import unstacked
from tickgap.worlds import Singles, Vector

Ask = Callable[[list[Lane]], list[Any]]
Decide = Callable[[Any], Any]


def _draining(decide: Decide, length: int) -> Decide:
    """For a policy that hands out one action a call from a queue of its own."""

    def drain(observation: Any) -> Chunk:
        actions = [decide(observation) for _ in range(length)]
        if any(type(action) is Chunk for action in actions):
            raise InputError("queue= is for a policy that gives one action a call, but this one gave a chunk.")
        return Chunk(actions)

    return drain


def _held_and_stale(decide: Decide, lane: Lane, hold: int, stale: int) -> Decide:
    """It keeps to a decision for `hold` more ticks, and answers with its newest that is `stale` ticks old."""
    made: deque[tuple[int, Any]] = deque()
    held_until, latest = -1, lane.client.idle

    def answer(observation: Any) -> Any:
        nonlocal held_until, latest
        tick, before = lane.client.tick, latest
        if not hold or tick > held_until:
            held_until = tick + hold
            made.append((tick, decide(observation)))
        while made and made[0][0] <= tick - stale:
            latest = made.popleft()[1]
        # A chunk that is handed out again must not restart.
        return GOES_ON if latest is before and type(latest) is Chunk else latest

    return answer


def _player_of(lane: Lane, loaded: Loaded, scene: Scene, queue: int = 1, hold: int = 0, stale: int = 0) -> Decide:
    player, read, awaited = Player(loaded.start, lane.seed, can_repeat=True), scene.read_decision, lane.awaited
    if player.hook:
        lane.hook = lambda observation: player.observe(copy_of(observation))

    def decide(observation: Any) -> Any:
        beat()
        scene.awaited = awaited
        if player.takes_timing:
            return read(player.decide_with(copy_of(observation), lane.timing()))
        return read(player.decide(copy_of(observation)))

    whole = _draining(decide, queue) if queue > 1 else decide
    return _held_and_stale(whole, lane, hold, stale) if hold or stale else whole


def ask_each(world: Singles | Vector, lanes: list[Lane], loaded: Loaded, scene: Scene, wrappers: dict[str, int]) -> Ask:
    if loaded.shares_state and len(lanes) > 1:
        raise InputError(
            "A vector scene plays its episodes at once, but this policy keeps one state for all, as its reset or its "
            "observe shows. Define make_policy(seed), which gives each episode a player of its own."
        )
    players, seen = [_player_of(lane, loaded, scene, **wrappers) for lane in lanes], world.observation
    if len(lanes) == 1:
        decide, only = players[0], lanes[0]
        return lambda due: [decide(seen(only))]
    return lambda due: [players[lane.place](seen(lane)) for lane in due]


def ask_together(world: Singles | Vector, lanes: list[Lane], loaded: Loaded, scene: Scene) -> Ask:
    decide_all = loaded.decide_all
    assert decide_all
    stream, takes_timing = Stream(lanes[0].seed, "policy", can_repeat=True), has_parameter(decide_all, "timing")

    def ask(due: list[Lane]) -> list[Any]:
        keywords = {"timing": [lane.timing() for lane in due]} if takes_timing else {}
        stream.enter()
        beat()
        return scene.read_decisions(unstacked(decide_all(world.observations(due), **keywords), len(due)))

    return ask
