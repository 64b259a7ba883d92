"""Episodes for a forecaster to learn from. src/forecaster/exploring.ts has the same for scenes outside Python."""

from __future__ import annotations

from base64 import b64encode
from typing import Any

import numpy as np

from tickgap.client import Client, Rules
from tickgap.lane import Lane
from tickgap.numeric_parts import Layout
from tickgap.scene import Scene
from tickgap.spaces import is_kind

LARGEST = 3e38


def _bounds(space: Any, layout: Layout) -> tuple[Any, Any]:
    low, high = np.full(layout.size, -LARGEST), np.full(layout.size, LARGEST)
    for path, shape, span in layout.places:
        part = space
        for key in path:
            inner = getattr(part, "spaces", None)
            part = None if inner is None else inner.get(key) if hasattr(inner, "get") else inner[key]
        if is_kind(part, "Discrete", "MultiDiscrete"):
            start = np.ravel(getattr(part, "start", 0))
            low[span], high[span] = start, start + np.ravel(part.n if is_kind(part, "Discrete") else part.nvec) - 1
        elif is_kind(part, "MultiBinary"):
            low[span], high[span] = 0, 1
        elif is_kind(part, "Box") and part.shape == shape:
            low[span], high[span] = part.low.ravel(), part.high.ravel()
    return low.clip(-LARGEST, LARGEST), high.clip(-LARGEST, LARGEST)


class Exploring(Client):
    """A client that adds noise to each action, as an actuator might, and records observations and actions.

    `noise` is a share of half a continuous action's range, and the chance that a discrete one is drawn at random.
    """

    def __init__(self, scene: Scene, rules: Rules, seed: int, noise: float) -> None:
        super().__init__(scene.idle, rules)
        self.scene, self.noise, self.random = scene, noise, np.random.default_rng(seed)
        self.layout = Layout.of(scene.idle)
        self.low, self.high = _bounds(scene.space, self.layout)
        self.is_bounded = self.high - self.low < 1e30
        self.reach = np.where(self.is_bounded, (self.high - self.low) / 2, 0)
        # Integers stay integers, so that the engine can tell which parts are discrete.
        halves = np.empty(self.layout.size)
        self.layout.fill(halves, self.layout.with_numbers(scene.idle, np.full(self.layout.size, 0.5)))
        self.is_choice = halves != 0.5
        self.is_usual = bool(self.is_bounded.all() and not self.is_choice.any())
        self.seen_layout: Layout | None = None
        self.rows: list[Any] = []

    def watch(self, lane: Lane) -> None:
        """Starts recording a lane. Call it after the lane's `observe` hook is set."""
        hook = lane.hook

        def keep(observation: Any) -> None:
            layout = self.seen_layout = self.seen_layout or Layout.of(observation)
            self.rows.append(np.empty(layout.size + self.layout.size, np.float32))
            layout.fill(self.rows[-1], observation)
            if hook:
                hook(observation)

        lane.hook = keep

    def step(self) -> Any:
        action, row = super().step(), self.rows[-1]
        numbers = row[len(row) - self.layout.size :]
        self.layout.fill(numbers, action)
        if not self.noise:
            return action
        if not self.is_usual:
            self.reach = np.where(self.is_bounded, self.reach, np.maximum(self.reach, abs(numbers)))
        noisy = numbers + self.noise * self.reach * self.random.standard_normal(len(numbers))
        if not self.is_usual:
            drawn = np.floor(self.low + self.random.random(len(numbers)) * (self.high - self.low + 1))
            is_drawn = self.is_bounded & (self.random.random(len(numbers)) < self.noise)
            noisy = np.where(self.is_choice, np.where(is_drawn, drawn, numbers), noisy)
        numbers[:] = np.minimum(np.maximum(noisy, self.low), self.high)
        return self.layout.with_numbers(action, numbers)

    def transitions(self) -> dict[str, Any]:
        assert self.seen_layout
        low, high = _bounds(self.scene.observation_space, self.seen_layout)
        return {
            "observation": self.seen_layout.parts,
            "others": self.seen_layout.others,
            "action": self.layout.parts,
            "isChoice": self.is_choice,
            "low": low,
            "high": high,
            "numbers": b64encode(b"".join(row.tobytes() for row in self.rows[: self.tick])).decode(),
        }
