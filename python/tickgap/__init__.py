"""What a user's Python file may import. tickgap puts it on the path, so it needs no installing."""

from __future__ import annotations

from collections.abc import Iterable
from typing import Any

__all__ = ["Chunk"]


class Chunk:
    """Actions for successive ticks. It has a type of its own because an action may itself be a list."""

    def __init__(self, actions: Iterable[Any]) -> None:
        self.actions = list(actions)
        if not self.actions:
            raise ValueError("A chunk needs at least one action.")
