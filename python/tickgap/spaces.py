"""Checks values against Gymnasium's spaces. They are told apart by name, so that nothing here needs Gymnasium."""

from __future__ import annotations

from collections.abc import Callable, Mapping
from copy import deepcopy
from typing import Any

Reader = Callable[[Any], Any]


class OutsideSpace(Exception):
    """Its message, if any, says how."""


def is_kind(space: object, *names: str) -> bool:
    return any(kind.__name__ in names for kind in type(space).__mro__)


def copy_of(value: Any) -> Any:
    """Scenes and policies both reuse their arrays and write into those they are given, so none is ever shared."""
    if type(value) is int:
        return value
    return value.copy() if type(value).__name__ == "ndarray" else deepcopy(value)


def _discrete_reader(space: Any) -> Reader:
    actions = range(int(space.start), int(space.start + space.n))

    def read(value: Any) -> int:
        if type(value) is int and value in actions:
            return value
        number = value.tolist() if hasattr(value, "tolist") else value
        if not isinstance(number, int) or number not in actions:
            raise OutsideSpace(f"It must be one integer from {actions[0]} to {actions[-1]}.")
        return int(number)

    return read


def _array_reader(space: Any) -> Reader:
    import numpy as np

    is_box, is_float = is_kind(space, "Box"), space.dtype.kind == "f"

    def read(value: Any) -> Any:
        is_array = isinstance(value, np.ndarray)
        try:
            given = np.array(value.tolist() if hasattr(value, "tolist") and not is_array else value)
        except ValueError:
            raise OutsideSpace(f"Its shape must be {space.shape}.") from None
        if given.dtype.kind not in "biuf" or given.shape != space.shape:
            raise OutsideSpace(f"It must be an array of numbers with the shape {space.shape}.")
        cast = given.astype(space.dtype, copy=False)
        if not is_float and (cast != given).any():
            raise OutsideSpace("Its numbers must be whole and within the bounds.")
        if not (((cast >= space.low) & (cast <= space.high)).all() if is_box else space.contains(cast)):
            raise OutsideSpace("It holds NaN." if np.isnan(given).any() else "Clip it to the bounds.")
        # An array keeps its precision, so that the episode equals that of the user's own loop.
        return given if is_array and is_float and given.dtype.kind == "f" else cast

    return read


def _dict_reader(space: Any) -> Reader:
    readers = {key: action_reader(part) for key, part in space.spaces.items()}

    def read(value: Any) -> dict[str, Any]:
        if not isinstance(value, Mapping) or set(value) != set(readers):
            raise OutsideSpace(f"It must be a dict with the keys {', '.join(map(str, readers))}.")
        return {key: read_part(value[key]) for key, read_part in readers.items()}

    return read


def _tuple_reader(space: Any) -> Reader:
    readers = [action_reader(part) for part in space.spaces]

    def read(value: Any) -> tuple[Any, ...]:
        parts = value.tolist() if hasattr(value, "tolist") else value
        if not isinstance(parts, (list, tuple)) or len(parts) != len(readers):
            raise OutsideSpace(f"It must have {len(readers)} parts.")
        return tuple(read_part(parts[index]) for index, read_part in enumerate(readers))

    return read


def action_reader(space: Any) -> Reader:
    """Turns an action, as Python or JSON gives it, into a private copy of the space's type. It raises OutsideSpace."""
    if is_kind(space, "Discrete"):
        return _discrete_reader(space)
    if is_kind(space, "Box", "MultiDiscrete", "MultiBinary"):
        return _array_reader(space)
    if is_kind(space, "Dict"):
        return _dict_reader(space)
    if is_kind(space, "Tuple"):
        return _tuple_reader(space)

    def read(value: Any) -> Any:
        if not space.contains(value):
            raise OutsideSpace
        return deepcopy(value)

    return read


def from_json(space: Any, value: Any) -> Any:
    """An observation that has been outside Python, with its arrays back. Observations may leave their bounds."""
    if is_kind(space, "Box", "MultiDiscrete", "MultiBinary"):
        import numpy as np

        return np.array(value, dtype=space.dtype)
    if is_kind(space, "Dict"):
        return {key: from_json(space.spaces.get(key), part) for key, part in value.items()}
    if is_kind(space, "Tuple"):
        return tuple(map(from_json, space.spaces, value))
    return value


def near_zero(space: Any) -> Any:
    """An action to show as an example."""
    if is_kind(space, "Discrete"):
        return int(space.start)
    if is_kind(space, "Dict"):
        return {key: near_zero(part) for key, part in space.spaces.items()}
    if is_kind(space, "Tuple"):
        return [near_zero(part) for part in space.spaces]
    if is_kind(space, "Box"):
        return space.low.clip(0, None).clip(None, space.high)
    return space.sample() * 0 if is_kind(space, "MultiDiscrete", "MultiBinary") else None
