"""A policy's last decisions as part of its observation. Training and play both encode them here, and so alike."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any

import numpy as np
from gymnasium import spaces

from tickgap import Chunk
from tickgap.channel import InputError
from tickgap.scene import Scene
from tickgap.user_files import Parts

KEY = "last_decisions"


class Memory:
    """The last decisions, newest first, each flattened as Gymnasium does. The idle action fills any gap."""

    def __init__(self, env: Any, idle: Any, length: int) -> None:
        self.actions, self.observations = env.action_space, env.observation_space
        one = spaces.flatten_space(self.actions)
        if not isinstance(one, spaces.Box):
            raise InputError(f"An action of {self.actions} has no fixed size, so it cannot be remembered.")
        self.is_vector = isinstance(self.observations, spaces.Box) and len(self.observations.shape) == 1
        self.dtype = np.result_type(self.observations.dtype, np.float32) if self.is_vector else np.dtype(np.float32)
        self.low, self.high = (np.tile(end, length).astype(self.dtype) for end in (one.low, one.high))
        self.last = np.tile(self._flat(idle), length)

    def _flat(self, action: Any) -> Any:
        return np.asarray(spaces.flatten(self.actions, action), self.dtype)

    def add(self, action: Any) -> None:
        self.last = np.concatenate([self._flat(action), self.last])[: len(self.last)]

    def space(self) -> Any:
        """A vector grows longer. Anything else becomes, or stays, a dict."""
        if self.is_vector:
            low, high = np.append(self.observations.low, self.low), np.append(self.observations.high, self.high)
            return spaces.Box(low, high, dtype=self.dtype.type)
        own = self.observations.spaces if isinstance(self.observations, spaces.Dict) else None
        return spaces.Dict({**(own or {"observation": self.observations}), KEY: spaces.Box(self.low, self.high)})

    def joined(self, observation: Any) -> Any:
        if self.is_vector:
            return np.concatenate([observation, self.last]).astype(self.dtype)
        own = observation if isinstance(self.observations, spaces.Dict) else {"observation": observation}
        return {**own, KEY: self.last.copy()}


def remembering(start: Callable[[int], Parts], scene: Scene, length: int) -> Callable[[int], Parts]:
    """The same policy under `memory=`."""

    def start_remembering(seed: int) -> Parts:
        parts, memory = start(seed), Memory(scene.env, scene.idle, length)

        def decide(observation: Any, **keywords: Any) -> Any:
            decision = parts.decide(memory.joined(observation), **keywords)
            if isinstance(decision, Chunk):
                raise InputError("memory= is for single actions. A policy with chunks has its past in timing.pending.")
            memory.add(scene.read_action(decision))
            return decision

        return parts._replace(decide=decide)

    return start_remembering
