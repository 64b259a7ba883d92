"""Calls an in-process policy for all the episodes that are waiting for a decision, singly or as a batch."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any

from tickgap.adapter import Loaded, has_parameter
from tickgap.channel import InputError, beat
from tickgap.foresight import Foresight, roll_out
from tickgap.lane import Lane
from tickgap.randomness import Player, Stream
from tickgap.scene import Scene
from tickgap.spaces import copy_of
from tickgap.stacking import unstacked
from tickgap.worlds import World
from tickgap.wrappers import Decide, wrapped

Ask = Callable[[list[Lane]], list[Any]]


def _player_of(lane: Lane, loaded: Loaded, scene: Scene, wrappers: dict[str, int]) -> Decide:
    player, read, awaited = Player(loaded.start, lane.seed, can_repeat=True), scene.read_decision, lane.awaited
    if player.hook:
        lane.hook = lambda observation: player.observe(copy_of(observation))

    def decide(observation: Any) -> Any:
        beat()
        scene.awaited = awaited
        if player.takes_timing:
            return read(player.decide_with(copy_of(observation), lane.timing()))
        return read(player.decide(copy_of(observation)))

    return wrapped(decide, lambda: lane.client.tick, scene.idle, **wrappers)


def ask_each(world: World, lanes: list[Lane], loaded: Loaded, scene: Scene, wrappers: dict[str, int]) -> Ask:
    if loaded.shares_state and len(lanes) > 1:
        raise InputError(
            "A vector scene plays its episodes at once, but this policy keeps one state for all, as its reset or its "
            "observe shows. Define make_policy(seed), which gives each episode a player of its own."
        )
    players, seen = [_player_of(lane, loaded, scene, wrappers) for lane in lanes], world.observation
    if len(lanes) == 1:
        decide, only = players[0], lanes[0]
        return lambda due: [decide(seen(only))]
    return lambda due: [players[lane.place](seen(lane)) for lane in due]


def ask_together(world: World, lanes: list[Lane], loaded: Loaded, scene: Scene) -> Ask:
    decide_all = loaded.decide_all
    assert decide_all
    stream, takes_timing = Stream(lanes[0].seed, "policy", can_repeat=True), has_parameter(decide_all, "timing")

    def ask(due: list[Lane]) -> list[Any]:
        keywords = {"timing": [lane.timing() for lane in due]} if takes_timing else {}
        stream.enter()
        beat()
        return scene.read_decisions(unstacked(decide_all(world.observations(due), **keywords), len(due)))

    return ask


def rolling(ask: Ask, foresight: Foresight, period_ticks: int) -> Ask:
    return lambda due: roll_out(foresight, [lane.outlook for lane in due], lambda: ask(due), period_ticks)
