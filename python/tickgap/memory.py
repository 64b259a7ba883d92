"""A policy's last decisions as part of its observation. Training and play both encode them here, and so alike."""

from __future__ import annotations

from collections import deque
from collections.abc import Callable
from typing import Any

import numpy as np

from tickgap import Chunk
from tickgap.adapter import Parts
from tickgap.channel import InputError
from tickgap.scene import Scene
from tickgap.spaces import is_kind

KEY = "last_decisions"


class Memory:
    """The last decisions, newest first, each flattened as Gymnasium does. The idle action fills any gap."""

    def __init__(self, actions: Any, observations: Any, idle: Any, length: int) -> None:
        self.actions, self.observations = actions, observations
        self.is_box, self.length = is_kind(actions, "Box"), length
        self.is_vector = is_kind(observations, "Box") and len(observations.shape) == 1
        self.is_dict = is_kind(observations, "Dict")
        self.dtype = np.result_type(observations.dtype, np.float32) if self.is_vector else np.dtype(np.float32)
        if not (self.is_box or actions.is_np_flattenable):
            raise InputError(f"An action of {actions} has no fixed size, so it cannot be remembered.")
        self.first = np.tile(np.asarray(self._flat(idle), self.dtype), length)
        self.size = len(self.first) // length
        self.clear()

    def clear(self) -> None:
        self.last = self.first.copy()
        self.awaited: deque[Any] = deque()

    def add(self, action: Any) -> None:
        if isinstance(action, Chunk):
            raise InputError("memory= is for single actions. A policy with chunks has its past in timing.pending.")
        self.awaited.append(action)

    def _take_in(self, action: Any) -> None:
        last, size = self.last, self.size
        last[size:] = last[:-size]
        last[:size] = self._flat(action)

    def _flat(self, action: Any) -> Any:
        # Gymnasium's own flattening takes a good part of a cheap step, and a robot may not have it.
        if self.is_box:
            return np.ravel(action)
        from gymnasium.spaces import flatten

        return flatten(self.actions, action)

    def space(self) -> Any:
        """Returns the observation space with memory.

        A vector grows longer, and anything else becomes or stays a dict.
        """
        from gymnasium import spaces

        one: Any = spaces.flatten_space(self.actions)
        low, high = (np.tile(end, self.length).astype(self.dtype) for end in (one.low, one.high))
        if self.is_vector:
            low, high = np.append(self.observations.low, low), np.append(self.observations.high, high)
            return spaces.Box(low, high, dtype=self.dtype.type)
        own = self.observations.spaces if self.is_dict else None
        return spaces.Dict({**(own or {"observation": self.observations}), KEY: spaces.Box(low, high)})

    def joined(self, observation: Any, awaited: int = 0) -> Any:
        """Adds the memory to an observation, without the latest `awaited` decisions, which are still in flight."""
        while len(self.awaited) > awaited:
            self._take_in(self.awaited.popleft())
        if self.is_vector:
            return np.concatenate((observation, self.last), dtype=self.dtype)
        own = observation if self.is_dict else {"observation": observation}
        return {**own, KEY: self.last.copy()}


def remembering(start: Callable[[int], Parts], scene: Scene, length: int) -> Callable[[int], Parts]:
    """Wraps a policy so that its observations include its last decisions, as `memory=` asks."""

    def start_remembering(seed: int) -> Parts:
        parts, memory = start(seed), Memory(scene.space, scene.observation_space, scene.idle, length)

        def decide(observation: Any, **keywords: Any) -> Any:
            decision = parts.decide(memory.joined(observation, scene.awaited()), **keywords)
            memory.add(scene.read_decision(decision))
            return decision

        return parts._replace(decide=decide)

    return start_remembering
