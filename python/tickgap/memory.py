"""A policy's last decisions as part of its observation. Training and play both encode them here, and so alike."""

from __future__ import annotations

from collections import deque
from collections.abc import Callable
from typing import Any

import numpy as np
from gymnasium import spaces

from tickgap import Chunk
from tickgap.adapter import Parts
from tickgap.channel import InputError
from tickgap.scene import Scene

KEY = "last_decisions"


class Memory:
    """The last decisions, newest first, each flattened as Gymnasium does. The idle action fills any gap."""

    def __init__(self, actions: Any, observations: Any, idle: Any, length: int) -> None:
        self.actions, self.observations = actions, observations
        one = spaces.flatten_space(self.actions)
        if not isinstance(one, spaces.Box):
            raise InputError(f"An action of {self.actions} has no fixed size, so it cannot be remembered.")
        self.is_vector = isinstance(self.observations, spaces.Box) and len(self.observations.shape) == 1
        self.dtype = np.result_type(self.observations.dtype, np.float32) if self.is_vector else np.dtype(np.float32)
        self.low, self.high = (np.tile(end, length).astype(self.dtype) for end in (one.low, one.high))
        self.size, self.is_box = one.shape[0], isinstance(self.actions, spaces.Box)
        self.first = np.tile(np.asarray(spaces.flatten(self.actions, idle), self.dtype), length)
        self.clear()

    def clear(self) -> None:
        self.last = self.first.copy()
        self.awaited: deque[Any] = deque()

    def add(self, action: Any) -> None:
        self.awaited.append(action)

    def _take_in(self, action: Any) -> None:
        last, size = self.last, self.size
        last[size:] = last[:-size]
        # Gymnasium's own flattening takes a good part of a cheap step.
        is_flat = self.is_box and getattr(action, "ndim", 0) == 1
        last[:size] = action if is_flat else spaces.flatten(self.actions, action)

    def space(self) -> Any:
        """A vector grows longer. Anything else becomes, or stays, a dict."""
        if self.is_vector:
            low, high = np.append(self.observations.low, self.low), np.append(self.observations.high, self.high)
            return spaces.Box(low, high, dtype=self.dtype.type)
        own = self.observations.spaces if isinstance(self.observations, spaces.Dict) else None
        return spaces.Dict({**(own or {"observation": self.observations}), KEY: spaces.Box(self.low, self.high)})

    def joined(self, observation: Any, awaited: int = 0) -> Any:
        """The latest `awaited` decisions have not come back yet, so a real client could not know them."""
        while len(self.awaited) > awaited:
            self._take_in(self.awaited.popleft())
        if self.is_vector:
            return np.concatenate((observation, self.last), dtype=self.dtype)
        own = observation if isinstance(self.observations, spaces.Dict) else {"observation": observation}
        return {**own, KEY: self.last.copy()}


def remembering(start: Callable[[int], Parts], scene: Scene, length: int) -> Callable[[int], Parts]:
    """The same policy under `memory=`."""

    def start_remembering(seed: int) -> Parts:
        parts, memory = start(seed), Memory(scene.space, scene.observation_space, scene.idle, length)

        def decide(observation: Any, **keywords: Any) -> Any:
            decision = parts.decide(memory.joined(observation, scene.awaited()), **keywords)
            if isinstance(decision, Chunk):
                raise InputError("memory= is for single actions. A policy with chunks has its past in timing.pending.")
            memory.add(scene.read_action(decision))
            return decision

        return parts._replace(decide=decide)

    return start_remembering
