"""Checks values against Gymnasium's spaces. They are told apart by name, so that nothing here needs Gymnasium."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Mapping
from contextlib import suppress
from copy import deepcopy
from operator import le
from typing import Any

Reader = Callable[[Any], Any]
# Up to this length, plain Python checks an action's bounds faster than NumPy does.
SHORT_ARRAY = 32


class OutsideSpace(Exception):
    """A value is outside its space. The message, if any, says why."""


def is_kind(space: object, *names: str) -> bool:
    return any(kind.__name__ in names for kind in type(space).__mro__)


def is_continuous(space: Any, of_parts: Callable[[Iterable[bool]], bool] = all) -> bool:
    """Returns True if actions can be averaged. With `any`, it is enough that some part of them can."""
    if is_kind(space, "Dict", "Tuple"):
        parts = space.spaces.values() if is_kind(space, "Dict") else space.spaces
        return of_parts(is_continuous(part, of_parts) for part in parts)
    return is_kind(space, "Box") and space.dtype.kind == "f"


class _Copiers(dict[type, Callable[[Any], Any]]):
    """The fastest way to copy each type, cached on first use."""

    def __missing__(self, kind: Any) -> Callable[[Any], Any]:
        self[kind] = int if kind is int else kind.copy if kind.__name__ == "ndarray" else deepcopy
        return self[kind]


_copiers = _Copiers()


def copy_of(value: Any) -> Any:
    """Returns a deep copy. Scenes and policies may reuse or overwrite arrays, so they never share one."""
    return _copiers[type(value)](value)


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


def _array_reader(space: Any, on_stray: Callable[[], None]) -> Reader:
    import numpy as np

    is_box, is_float = is_kind(space, "Box"), space.dtype.kind == "f"

    is_short = is_box and is_float and len(space.shape) == 1 and space.shape[0] <= SHORT_ARRAY
    low, high = (space.low.tolist(), space.high.tolist()) if is_short else ([], [])

    def read(value: Any) -> Any:
        if is_short and type(value) is np.ndarray and value.dtype == space.dtype and value.shape == space.shape:
            numbers = value.tolist()
            if all(map(le, low, numbers)) and all(map(le, numbers, high)):
                return value.copy()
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
        if not is_box and not space.contains(cast):
            raise OutsideSpace("Its numbers must be within the bounds.")
        if is_box and not (within := (cast >= space.low) & (cast <= space.high)).all():
            if not (within | np.isfinite(cast)).all():
                raise OutsideSpace("It holds NaN." if np.isnan(given).any() else "It holds an infinite number.")
            on_stray()
        # An array keeps its precision, so that the episode equals that of the user's own loop.
        return given if is_array and is_float and given.dtype.kind == "f" else cast

    return read


def _dict_reader(space: Any, on_stray: Callable[[], None]) -> Reader:
    readers = {key: action_reader(part, on_stray) for key, part in space.spaces.items()}

    # JSON's keys are all text.
    keys_by_text = {str(key): key for key in readers}

    def read(value: Any) -> dict[Any, Any]:
        if isinstance(value, Mapping) and set(value) == set(keys_by_text):
            value = {keys_by_text[text]: part for text, part in value.items()}
        if not isinstance(value, Mapping) or set(value) != set(readers):
            raise OutsideSpace(f"It must be a dict with the keys {', '.join(map(str, readers))}.")
        return {key: read_part(value[key]) for key, read_part in readers.items()}

    return read


def _tuple_reader(space: Any, on_stray: Callable[[], None]) -> Reader:
    readers = [action_reader(part, on_stray) for part in space.spaces]

    def read(value: Any) -> tuple[Any, ...]:
        parts = value.tolist() if hasattr(value, "tolist") else value
        if not isinstance(parts, (list, tuple)) or len(parts) != len(readers):
            raise OutsideSpace(f"It must have {len(readers)} parts.")
        return tuple(read_part(parts[index]) for index, read_part in enumerate(readers))

    return read


def _read_items(item_space: Any, value: Any, is_stacked: bool) -> Any:
    if not isinstance(value, (list, tuple)):
        raise OutsideSpace("It must be a list.")
    items = tuple(map(action_reader(item_space), value))
    if not is_stacked:
        return items
    from gymnasium.vector.utils import concatenate, create_empty_array

    stacked: Any = create_empty_array(item_space, len(items))
    return concatenate(item_space, items, stacked) if items else stacked


def _read_graph(space: Any, value: Mapping[str, Any]) -> Any:
    import numpy as np
    from gymnasium.spaces import GraphInstance

    nodes = _read_items(space.node_space, value["nodes"], is_stacked=True)
    if "edges" not in value:
        return GraphInstance(nodes, None, None)
    edges = _read_items(space.edge_space, value["edges"], is_stacked=True)
    return GraphInstance(nodes, edges, np.array(value["edge_links"]))


def _one_of_reader(space: Any, on_stray: Callable[[], None]) -> Reader:
    readers = [action_reader(part, on_stray) for part in space.spaces]

    def read(value: Any) -> tuple[int, Any]:
        if not isinstance(value, (list, tuple)) or len(value) != 2 or value[0] not in range(len(readers)):
            raise OutsideSpace(
                f"It must be the number of a part, from 0 to {len(readers) - 1}, and that part's action."
            )
        return int(value[0]), readers[int(value[0])](value[1])

    return read


def _read_written(space: Any, value: Any) -> Any:
    """Reads a value of an unknown space through that space's own `from_jsonable`."""
    if is_kind(space, "Sequence"):
        return _read_items(space.feature_space, value, getattr(space, "stack", False))
    return _read_graph(space, value) if is_kind(space, "Graph") else space.from_jsonable([value])[0]


def _other_reader(space: Any) -> Reader:

    def read(value: Any) -> Any:
        for is_written in (False, True):
            with suppress(AttributeError, LookupError, TypeError, ValueError):
                action = _read_written(space, value) if is_written else deepcopy(value)
                if space.contains(action):
                    return action
        raise OutsideSpace

    return read


def is_outside(space: Any, action: Any) -> bool:
    """Whether an action that has been read leaves the bounds of a Box."""
    if is_kind(space, "Box"):
        cast = action.astype(space.dtype, copy=False)
        return bool(((cast < space.low) | (cast > space.high)).any())
    if is_kind(space, "Dict"):
        return any(is_outside(part, action[key]) for key, part in space.spaces.items())
    return is_kind(space, "Tuple") and any(map(is_outside, space.spaces, action))


def action_reader(space: Any, on_stray: Callable[[], None] = lambda: None) -> Reader:
    """Turns an action, as Python or JSON gives it, into a private copy of the space's type. It raises OutsideSpace.

    Finite numbers beyond a Box's bounds only call `on_stray`, since it is for the environment to clip or refuse them.
    """
    if is_kind(space, "Discrete"):
        return _discrete_reader(space)
    if is_kind(space, "Box", "MultiDiscrete", "MultiBinary"):
        return _array_reader(space, on_stray)
    if is_kind(space, "Dict"):
        return _dict_reader(space, on_stray)
    if is_kind(space, "Tuple"):
        return _tuple_reader(space, on_stray)
    return _one_of_reader(space, on_stray) if is_kind(space, "OneOf") else _other_reader(space)


def from_json(space: Any, value: Any) -> Any:
    """Restores the arrays of an observation that came back as JSON. Observations are not checked against bounds."""
    if is_kind(space, "Box", "MultiDiscrete", "MultiBinary"):
        import numpy as np

        return value if isinstance(value, np.ndarray) else np.array(value, dtype=space.dtype)
    if is_kind(space, "Dict"):
        return {key: from_json(space.spaces.get(key), part) for key, part in value.items()}
    if is_kind(space, "Tuple"):
        return tuple(map(from_json, space.spaces, value))
    return value


def near_zero(space: Any) -> Any:
    """Returns an action near zero, to show as an example in messages."""
    if is_kind(space, "Discrete"):
        return int(space.start)
    if is_kind(space, "Dict"):
        return {key: near_zero(part) for key, part in space.spaces.items()}
    if is_kind(space, "Tuple"):
        return [near_zero(part) for part in space.spaces]
    if is_kind(space, "Sequence"):
        return []
    if is_kind(space, "OneOf"):
        return [0, near_zero(space.spaces[0])]
    if is_kind(space, "Graph"):
        return {"nodes": [near_zero(space.node_space)]}
    if is_kind(space, "Text"):
        return min(space.character_set) * space.min_length
    if is_kind(space, "Box"):
        return space.low.clip(0, None).clip(None, space.high)
    return space.sample() * 0 if is_kind(space, "MultiDiscrete", "MultiBinary") else None
