"""A file may define `policy` and `policy_batch`. Some episodes are played by each, so the two must be one policy."""

from __future__ import annotations

from collections.abc import Mapping
from typing import Any

from tickgap import Chunk, Timing
from tickgap.adapter import Loaded, has_parameter
from tickgap.channel import InputError
from tickgap.randomness import Player, Stream
from tickgap.scene import Scene
from tickgap.spaces import copy_of
from tickgap.stacking import rows_of, stacked, unstacked

OBSERVATIONS = 20
# Batching changes a network's last bits, which can flip a discrete action.
MOST_DIFFERING = 1
TOLERANCE = 0.02


def _numbers(decision: Any) -> list[Any]:
    if isinstance(decision, (Chunk, Mapping, tuple)):
        parts: Any = decision.values() if isinstance(decision, Mapping) else getattr(decision, "actions", decision)
        return [number for part in parts for number in _numbers(part)]
    return decision.ravel().tolist() if hasattr(decision, "ravel") else [decision]


def _differ(one: Any, other: Any) -> bool:
    first, second = _numbers(one), _numbers(other)
    size = max((abs(number) for number in first if isinstance(number, float)), default=0)
    return len(first) != len(second) or any(
        abs(this - that) > TOLERANCE * size + 1e-5 if isinstance(this, float) else this != that
        for this, that in zip(first, second)
    )


def refuse_unequal_batch(name: str, loaded: Loaded, scene: Scene) -> None:
    """Compares the two on some seeds' first observations. A stochastic policy cannot be compared, and passes."""
    assert loaded.decide_all
    seen: list[Any] = []
    timing = Timing(0, None, scene.idle, [])
    while len(seen) < OBSERVATIONS:
        Stream(len(seen), "scene").enter()
        if scene.lanes:
            block = copy_of(scene.begin_block(len(seen)))
            seen += [rows_of(block, place) for place in range(min(scene.lanes, OBSERVATIONS - len(seen)))]
        else:
            seen.append(copy_of(scene.reset(seed=len(seen))[0]))

    def alone(observation: Any, seed: int) -> Any:
        player = Player(loaded.start, seed)
        given = copy_of(observation)
        return scene.read_decision(player.decide_with(given, timing) if player.takes_timing else player.decide(given))

    own = [alone(observation, 0) for observation in seen]
    if any(_differ(answer, alone(observation, 1)) for answer, observation in zip(own, seen)):
        return
    keywords = {"timing": [timing] * len(seen)} if has_parameter(loaded.decide_all, "timing") else {}
    together = scene.read_decisions(unstacked(loaded.decide_all(stacked(seen), **keywords), len(seen)))
    differing = sum(map(_differ, own, together))
    if differing > MOST_DIFFERING:
        raise InputError(
            f"{name}: policy_batch and policy answer {differing} of {len(seen)} first observations differently. "
            "They must be one policy, so correct one of them or leave it out."
        )
