"""The weighted means of chunks that cover the same ticks. Sums go from the oldest on, so as to equal the engine's."""

from __future__ import annotations

import math
from collections.abc import Mapping, Sequence
from functools import cache
from typing import Any

from tickgap.channel import InputError


class Span:
    def __init__(self, actions: Sequence[Any], first_tick: int) -> None:
        self.actions, self.first_tick, self.end = actions, first_tick, first_tick + len(actions)


def mix(parts: Sequence[Any], weights: Sequence[float], like: Any) -> Any:
    """Returns the weighted mean, in the type of the action `like`. It is clamped to the range of the parts."""
    import numpy as np

    if isinstance(like, Mapping):
        return {key: mix([part[key] for part in parts], weights, like[key]) for key in like}
    if isinstance(like, tuple):
        return tuple(mix([part[at] for part in parts], weights, each) for at, each in enumerate(like))
    if getattr(like, "dtype", np.dtype(int)).kind != "f":
        raise InputError(f"blend= and ensemble= average numbers, but an action holds {like!r:.80}.")
    numbers, scale = np.array(parts, float), np.array(weights)
    total = (numbers * scale.reshape(-1, *[1] * (numbers.ndim - 1))).cumsum(axis=0)[-1]
    mean = np.maximum(numbers.min(axis=0), np.minimum(total / scale.cumsum()[-1], numbers.max(axis=0)))
    return np.asarray(mean, like.dtype)


def blended(old: Span, fresh: Span, lands_at: int, weight: float, like: Any) -> list[Any]:
    """Returns the new chunk, blended with the old one from the tick on which it takes effect."""
    actions, end = list(fresh.actions), min(old.end, fresh.end)
    if end > lands_at:
        parts = [span.actions[lands_at - span.first_tick : end - span.first_tick] for span in (old, fresh)]
        weights = (1 - weight, weight)
        is_array = hasattr(like, "dtype")
        mixed = mix(parts, weights, like) if is_array else [mix(pair, weights, like) for pair in zip(*parts)]
        actions[lands_at - fresh.first_tick : end - fresh.first_tick] = mixed
    return actions


@cache
def _weights(decay: float, count: int) -> list[float]:
    """Returns the ensemble's weights to seven digits, since the last bits of a power differ between machines."""
    return [float(f"{math.exp(min(700, -decay * place)):.6e}") for place in range(count)]


class Ensemble(Sequence[Any]):
    """The temporal ensemble: mean actions from the newest chunk's first tick to the end of the longest chunk.

    Most of it is replaced before it is played, so each action is mixed only when it is read.
    """

    def __init__(self, spans: list[Span], lands_at: int, decay: float, like: Any) -> None:
        self.spans, self.lands_at, self.decay, self.like = spans, lands_at, decay, like
        self.first_tick = spans[-1].first_tick
        self.length = max(span.end for span in spans) - self.first_tick

    def __len__(self) -> int:
        return self.length

    def __getitem__(self, place: Any) -> Any:
        tick = self.first_tick + place
        parts = [span.actions[tick - span.first_tick] for span in self.spans if tick < span.end]
        if tick < self.lands_at or len(parts) == 1:
            return parts[-1]
        return mix(parts, _weights(self.decay, len(parts)), self.like)
