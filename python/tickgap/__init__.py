"""What a user's Python file may import. tickgap puts it on the path, so it needs no installing."""

from __future__ import annotations

from collections.abc import Iterable
from typing import Any, NamedTuple

__all__ = ["Chunk", "Timing"]


class Timing(NamedTuple):
    """What a real client knows as it sends a request. A policy gets it through a parameter named `timing`."""

    tick: int
    """The tick that is observed."""
    delay: int | None
    """Ticks from observation to effect, for the latest answer that has landed."""
    action: Any
    """The action that led to the observed state."""
    pending: list[Any]
    """`pending[k]` would drive the step to tick + 1 + k if no other answer came."""


class Chunk:
    """Actions for successive ticks. It has a type of its own because an action may itself be a list."""

    def __init__(self, actions: Iterable[Any]) -> None:
        self.actions = list(actions)
        if not self.actions:
            raise ValueError("A chunk needs at least one action.")
