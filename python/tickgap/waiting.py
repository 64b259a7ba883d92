"""What is played on a tick for which no action is due."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Mapping
from itertools import count
from typing import Any

from tickgap.channel import InputError

KEEP = "keep:"


def _size(action: Any) -> int:
    return sum(map(_size, action)) if isinstance(action, tuple) else int(getattr(action, "size", 1))


def _merged(idle: Any, last: Any, kept: set[int], places: Iterator[int]) -> Any:
    """Merges two actions by component. Components are counted in the order of the flattened array."""
    if isinstance(idle, tuple):
        return tuple(_merged(still, played, kept, places) for still, played in zip(idle, last))
    if not hasattr(idle, "flat"):
        return last if next(places) in kept else idle
    merged = idle.copy()
    for at in range(idle.size):
        if next(places) in kept:
            merged.flat[at] = last.flat[at]
    return merged


def waiting_rule(rule: str | Callable[[Any], Any], idle: Any) -> Callable[[Any], Any] | None:
    """Returns a function from the last action to the waiting action, or None if the last action repeats."""
    if callable(rule):
        return rule
    if rule == "repeat":
        return None
    if rule == "idle":
        return lambda last: idle
    components = [component.strip() for component in rule.removeprefix(KEEP).replace(",", "|").split("|")]
    size = _size(idle)
    known = set(map(str, idle if isinstance(idle, Mapping) else range(-size, size)))
    if not rule.startswith(KEEP) or isinstance(idle, int) or not known.issuperset(components):
        raise InputError(
            f"on_skip is repeat, idle, a function, or keep: and components of the action {idle!r:.80}, "
            f"such as keep:-1. Found {rule!r}."
        )
    if isinstance(idle, Mapping):
        return lambda last: {key: (last if str(key) in components else idle)[key] for key in idle}
    kept = {int(component) % size for component in components}
    return lambda last: _merged(idle, last, kept, count())
