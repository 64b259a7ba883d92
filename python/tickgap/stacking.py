"""Converts between one value for each episode and one stacked value, as in Gymnasium's vector environments."""

from __future__ import annotations

from collections.abc import Callable, Mapping, Sequence
from typing import Any

from tickgap import Chunk
from tickgap.channel import InputError


def stacked(values: Sequence[Any]) -> Any:
    import numpy as np

    first = values[0]
    if isinstance(first, Mapping):
        return {key: stacked([each[key] for each in values]) for key in first}
    if isinstance(first, tuple):
        return tuple(map(stacked, zip(*values)))
    if hasattr(first, "detach"):
        import torch

        return torch.stack(list(values))
    return list(values) if isinstance(first, str) else np.array(values)


def unstacked(answers: Any, count: int) -> Any:
    """Splits a stacked value by episode. A tensor or an array stays whole, so that one operation can check it."""
    if isinstance(answers, Mapping):
        return [dict(zip(answers, parts)) for parts in zip(*(unstacked(part, count) for part in answers.values()))]
    if isinstance(answers, Chunk) or not hasattr(answers, "__len__") or len(answers) != count:
        raise InputError(
            f"A batched policy must give an action or a Chunk for each of its {count} observations, "
            f"not {answers!r:.80}."
        )
    return on_host(answers) if hasattr(answers, "shape") else answers


def on_host(values: Any) -> Any:
    """Returns the value as a NumPy array on the CPU."""
    import numpy as np

    return values.detach().cpu().numpy() if hasattr(values, "detach") else np.asarray(values)


def rows_of(values: Any, places: Any) -> Any:
    """Selects one episode's value by index, or a smaller stack by an array of indices. A tensor stays on its device."""
    if isinstance(values, Mapping):
        return {key: rows_of(part, places) for key, part in values.items()}
    if isinstance(values, (tuple, list)) and isinstance(values[0], str):
        return values[places] if isinstance(places, int) else [values[place] for place in places]
    return tuple(rows_of(part, places) for part in values) if isinstance(values, tuple) else values[places]


def one_at_a_time(decide_all: Callable[..., Any]) -> Callable[..., Any]:
    def decide(observation: Any, **keywords: Any) -> Any:
        batch = stacked([observation])
        return unstacked(decide_all(batch, **{key: [value] for key, value in keywords.items()}), 1)[0]

    # Keeps the signature, which is inspected later.
    vars(decide)["__wrapped__"] = decide_all
    return decide
