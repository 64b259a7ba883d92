"""Spaces that follow from an example, for a robot that has no Gymnasium. spaces.py knows them by their names."""

from __future__ import annotations

from collections.abc import Mapping
from typing import Any

import numpy as np


class Box:
    """An unbounded continuous space."""

    def __init__(self, shape: tuple[int, ...], dtype: Any) -> None:
        self.shape, self.dtype = shape, np.dtype(dtype)
        limits: Any = np.finfo(dtype) if self.dtype.kind == "f" else np.iinfo(np.int64)
        self.low, self.high = np.full(shape, limits.min), np.full(shape, limits.max)

    def __str__(self) -> str:
        return f"of arrays like the idle action, with the shape {self.shape}"


class Discrete:
    start, n, shape = -(1 << 31), 1 << 32, ()

    def __str__(self) -> str:
        return "of integers, as the idle action is one"


class Dict:
    def __init__(self, spaces: dict[Any, Any]) -> None:
        self.spaces = spaces

    def __str__(self) -> str:
        return "of dicts like the idle action"


def space_like(example: Any) -> Any:
    """An integer stands for a discrete space, and a list for one of floats. An array keeps its type."""
    if isinstance(example, Mapping):
        return Dict({key: space_like(part) for key, part in example.items()})
    if isinstance(example, (int, np.integer)):
        return Discrete()
    return Box(np.shape(example), example.dtype if isinstance(example, np.ndarray) else np.float32)
