"""What is kept of an episode: its counts, and a hash of what was observed."""

from __future__ import annotations

import hashlib
import math
import operator
import pickle
from collections.abc import Callable, Mapping, Sequence
from typing import Any

from tickgap.channel import InputError

# The columns that episodes.csv has of its own.
TAKEN = ("arm", "schedule", "seed", "game", "ticks", "decisions", "model", "run", "sameas", "return")
OUTSIDE_TICKS = "ticks:outsideBounds"
READINGS: dict[str, Callable[[float, float], float]] = {"last": lambda _, new: new, "max": max, "min": min}


def _finite_number(value: Any) -> float | None:
    if type(value) is not float:
        if getattr(value, "shape", None) in ((), (1,)):
            value = value.item()
        if not isinstance(value, (int, float)):
            return None
    return float(value) if math.isfinite(value) else None


def _split(name: str) -> tuple[str, Callable[[float, float], float]]:
    """Returns a count's key in `info`, and the function that combines its values over ticks."""
    key, _, ending = name.rpartition(".")
    return (key, READINGS[ending]) if key and ending in READINGS else (name, operator.add)


def _look_up(info: Mapping[object, Any], path: str) -> Any:
    """Looks up a dotted name. A dot can lead into a nested dict, or match a dot or a slash in a key."""
    for key, value in info.items():
        name = str(key).replace("/", ".")
        if path in (name, f"info.{name}"):
            return value
        if isinstance(value, Mapping) and path.startswith(f"{name}."):
            found = _look_up(value, path[len(name) + 1 :])
            if found is not None:
                return found
    return None


class Tally:
    def __init__(self, wanted: Sequence[str] = ()) -> None:
        """Extremes and nested keys are kept only where `wanted` names them, since a nested key may hold the clock."""
        self.total_reward = 0.0
        self.outside_ticks = 0
        self.wanted = [(name, *_split(name)) for name in wanted]
        self.found: dict[str, float] = {}
        self.sums: dict[object, float] = {}
        self.lasts: dict[object, float] = {}

    def add(self, reward: Any, info: Mapping[object, Any]) -> None:
        # Spares a call in the usual case.
        number = float(reward) if isinstance(reward, float) and math.isfinite(reward) else _finite_number(reward)
        if number is None:
            raise InputError(f"The scene's reward must be a finite number, but it was {reward!r:.80}.")
        self.total_reward += number
        if not info:
            return
        for key, value in info.items():
            number = _finite_number(value)
            if number is not None:
                self.sums[key] = self.sums.get(key, 0.0) + number
                self.lasts[key] = number
        for name, key, combine in self.wanted:
            number = _finite_number(_look_up(info, key))
            if number is not None:
                self.found[name] = combine(self.found[name], number) if name in self.found else number

    def counts(self) -> dict[str, float]:
        """Returns each key's sum and last value, since only its author knows if it is per step or a running total."""
        counts = {"return": self.total_reward}
        for key in sorted(self.sums, key=str):
            # A slash would read as a ratio in --metric.
            name = str(key).replace("/", ".")
            while name.lower() in TAKEN or name in counts or f"{name}.last" in counts:
                name = f"info.{name}"
            counts[name] = self.sums[key]
            counts[f"{name}.last"] = self.lasts[key]
        counts.update({name: number for name, number in self.found.items() if name not in counts})
        return {**counts, OUTSIDE_TICKS: self.outside_ticks} if self.outside_ticks else counts


class Fingerprint:
    def __init__(self) -> None:
        self.hash = hashlib.blake2b(digest_size=8)

    def add(self, value: Any) -> None:
        if hasattr(value, "tobytes"):
            self.hash.update(value.tobytes())
        elif isinstance(value, (Mapping, list, tuple)):
            for part in value.values() if isinstance(value, Mapping) else value:
                self.add(part)
            self.hash.update(b";")
        elif hasattr(value, "tolist"):
            self.add(value.tolist())
        else:
            self.hash.update(pickle.dumps(value, protocol=4))  # the default differs between versions of Python
