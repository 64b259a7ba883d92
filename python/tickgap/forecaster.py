"""A forecaster's file and its forward pass, with NumPy alone. src/forecaster/model.ts has the same pass."""

from __future__ import annotations

import json
from collections.abc import Sequence
from typing import Any

import numpy as np

from tickgap.channel import InputError
from tickgap.numeric_parts import Layout

FORMAT, VERSION = "tickgap-forecaster", "1"
MOST_DEVIATIONS = 10


def _read(content: bytes, place: str) -> tuple[dict[str, Any], dict[str, Any]]:
    try:
        start = 8 + int.from_bytes(content[:8], "little")
        header = json.loads(content[8:start])
        metadata = header.pop("__metadata__")
        if metadata["format"] == FORMAT and metadata["version"] == VERSION:
            spans = {
                name: (start + each["data_offsets"][0], start + each["data_offsets"][1])
                for name, each in header.items()
            }
            tensors = {
                name: np.frombuffer(content[slice(*spans[name])], "<f4").reshape(header[name]["shape"])
                for name in header
            }
            if all(np.isfinite(tensor).all() for tensor in tensors.values()):
                return json.loads(metadata["about"]), tensors
    except (ValueError, LookupError, TypeError, AttributeError):
        pass
    raise InputError(f"{place} is no whole forecaster of format version {VERSION}. tickgap forecast trains one.")


class Forecaster:
    def __init__(self, content: bytes, place: str = "The file") -> None:
        about, tensors = _read(content, place)
        self.delay_ticks: int = about["delayTicks"]
        self.tick_ms: float = about["tickMs"]
        self.observation, self.action = Layout(about["observation"]), Layout(about["action"])
        size = self.observation.size
        self.mean, self.inverse_scale = tensors["mean"], 1 / tensors["scale"]
        self.low, self.high, self.whole = tensors["low"], tensors["high"], np.flatnonzero(tensors["whole"])
        *hidden, last = (tensors[f"layer{index}"] for index in range(sum(name.startswith("layer") for name in tensors)))
        # With t as half a unit's sum, its SiLU is t + t·tanh(t), which cannot overflow.
        self.halves, self.last = [weights / 2 for weights in hidden], last * tensors["step"]
        # For each input feature: which action component it reads and, if that is discrete, the value that it encodes.
        features = [(at, value) for at, values in enumerate(about["choices"]) for value in values or [np.nan]]
        self.sources, self.values = (
            np.array([at for at, _ in features]),
            np.array([value for _, value in features], np.float32),
        )
        self.is_choice = ~np.isnan(self.values)
        self.state_mean, self.state_scale = self.mean[:size], self.inverse_scale[:size]

    def states_of(self, observations: Sequence[Any]) -> Any:
        states = np.empty((len(observations), self.observation.size), np.float32)
        for row, observation in zip(states, observations):
            self.observation.fill(row, observation)
        return states

    def roll(self, states: Any, plans: Sequence[Sequence[Any]]) -> list[Any]:
        """Returns the state after each tick. `states` has one row for each plan, and all plans have one length."""
        size, inputs = self.observation.size, len(self.mean)
        numbers = np.empty((len(plans), len(plans[0]), self.action.size), np.float32)
        for rows, plan in zip(numbers, plans):
            for row, action in zip(rows, plan):
                self.action.fill(row, action)
        read = numbers[..., self.sources]
        features = (np.where(self.is_choice, read == self.values, read) - self.mean[size:]) * self.inverse_scale[size:]
        units = np.ones((len(states), len(self.last)), np.float32)
        seen = units[:, :size]
        layers = [
            (units[:, : len(half)], half, units[:, len(half) : len(half) + half.shape[1]]) for half in self.halves
        ]
        rolled = []
        for tick in range(numbers.shape[1]):
            np.minimum(
                np.maximum((states - self.state_mean) * self.state_scale, -MOST_DEVIATIONS), MOST_DEVIATIONS, out=seen
            )
            units[:, size:inputs] = features[:, tick]
            for earlier, half, own in layers:
                sums = earlier.dot(half)
                np.add(sums, sums * np.tanh(sums), out=own)
            states = states + units.dot(self.last)
            if len(self.whole):
                states[:, self.whole] = np.floor(states[:, self.whole] + 0.5)
            states = np.minimum(np.maximum(states, self.low), self.high)
            rolled.append(states)
        return rolled
