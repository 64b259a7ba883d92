"""The numeric parts of an observation or an action, as one row of numbers. src/forecaster/parts.ts has the same."""

from __future__ import annotations

import math
from collections.abc import Iterator, Mapping, Sequence
from typing import Any

import numpy as np

from tickgap.channel import InputError
from tickgap.stacking import on_host

# A larger part is taken for a picture.
MOST_PART_NUMBERS = 1024
Path = tuple[Any, ...]


def _leaves(value: Any, path: Path = ()) -> Iterator[tuple[Path, Any]]:
    if isinstance(value, (Mapping, tuple)):
        for key, part in value.items() if isinstance(value, Mapping) else enumerate(value):
            yield from _leaves(part, (*path, key))
    else:
        yield path, value


def _shape_if_numeric(leaf: Any) -> list[int] | None:
    if math.prod(getattr(leaf, "shape", ())) > MOST_PART_NUMBERS:
        return None
    try:
        array = on_host(leaf)
    except ValueError:  # a ragged list
        return None
    is_picture = array.dtype == np.uint8 and array.ndim == 3
    return (
        list(array.shape)
        if array.dtype.kind in "biuf" and 0 < array.size <= MOST_PART_NUMBERS and not is_picture
        else None
    )


def _like(old: Any, numbers: Any) -> Any:
    if type(old) is np.ndarray:
        return numbers.reshape(old.shape).astype(old.dtype)
    if hasattr(old, "new_tensor"):
        return old.new_tensor(numbers.reshape(old.shape))
    return (
        numbers.reshape(np.shape(old)).tolist()
        if isinstance(old, list)
        else np.asarray(old).dtype.type(numbers.item()).item()
    )


def _replaced(value: Any, path: Sequence[Any], numbers: Any) -> Any:
    if not path:
        return _like(value, numbers)
    part = _replaced(value[path[0]], path[1:], numbers)
    return {**value, path[0]: part} if isinstance(value, Mapping) else (*value[: path[0]], part, *value[path[0] + 1 :])


def _describe(parts: list[dict[str, Any]]) -> str:
    return ", ".join(f"{'.'.join(map(str, part['path']))}{part['shape']}" for part in parts) or "no numbers"


class Layout:
    def __init__(self, parts: list[dict[str, Any]], others: Sequence[str] = ()) -> None:
        """`others` are the paths of the parts that are not numeric, such as text and pictures."""
        self.parts, self.others = parts, others
        ends = np.cumsum([0, *(math.prod(part["shape"]) for part in parts)]).tolist()
        self.places = [(part["path"], tuple(part["shape"]), slice(*span)) for part, *span in zip(parts, ends, ends[1:])]
        self.size: int = ends[-1]

    @classmethod
    def of(cls, value: Any) -> Layout:
        shapes = [(path, _shape_if_numeric(leaf)) for path, leaf in _leaves(value)]
        parts = [{"path": list(path), "shape": shape} for path, shape in shapes if shape is not None]
        return cls(parts, [".".join(map(str, path)) for path, shape in shapes if shape is None])

    def fill(self, row: Any, value: Any) -> None:
        for path, shape, span in self.places:
            try:
                leaf = value
                for key in path:
                    leaf = leaf[key]
                array = leaf if type(leaf) is np.ndarray else on_host(leaf)
                if array.shape != shape:
                    raise ValueError
                row[span] = array.ravel()
            except (LookupError, TypeError, ValueError):
                found = _describe(Layout.of(value).parts)
                raise InputError(f"The forecaster reads {_describe(self.parts)}, but found {found}.") from None

    def with_numbers(self, value: Any, row: Any) -> Any:
        """A copy of the value with these numbers in its parts. All else in it is shared."""
        for path, _, span in self.places:
            value = _replaced(value, path, row[span])
        return value
