"""Measures what latency costs a policy, finds the cheapest cure, and deploys it."""

from __future__ import annotations

from collections.abc import Iterable, Mapping
from importlib import import_module
from typing import TYPE_CHECKING, Any, NamedTuple

if TYPE_CHECKING:
    from tickgap.arguments import Latencies
    from tickgap.channel import InputError
    from tickgap.clocked import NoAnswerError
    from tickgap.commands import (
        analyze,
        cure,
        explain,
        export,
        fidelity,
        forecast,
        live,
        play,
        split,
        sweep,
        switch,
        time,
    )
    from tickgap.controller import Controller
    from tickgap.models import Policy
    from tickgap.real_time import RealTime
    from tickgap.recommended import Recommended
    from tickgap.result import Result
else:
    # Imported lazily: every worker imports this file, and most workers need none of these.
    def __getattr__(name):
        if name not in __all__:
            raise AttributeError(f"module 'tickgap' has no attribute {name!r}")
        return getattr(import_module(f"tickgap.{_MODULES.get(name, 'commands')}"), name)

    def __dir__():
        return __all__


_MODULES = {
    "Controller": "controller",
    "InputError": "channel",
    "NoAnswerError": "clocked",
    "Latencies": "arguments",
    "Policy": "models",
    "RealTime": "real_time",
    "Recommended": "recommended",
    "Result": "result",
}
__all__ = [
    "Chunk",
    "Controller",
    "InputError",
    "Latencies",
    "NoAnswerError",
    "Policy",
    "RealTime",
    "Recommended",
    "Result",
    "Timing",
    "analyze",
    "cure",
    "explain",
    "export",
    "fidelity",
    "forecast",
    "live",
    "play",
    "split",
    "sweep",
    "switch",
    "time",
]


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
    """Actions for successive ticks: a list, an array with a row for each, or a dict of such arrays.

    It has a type of its own because an action may itself be a list.
    """

    def __init__(self, actions: Iterable[Any]) -> None:
        if isinstance(actions, Mapping):
            columns = {key: Chunk(part).actions for key, part in actions.items()}
            if len(set(map(len, columns.values()))) > 1:
                lengths = ", ".join(f"{key} has {len(column)}" for key, column in columns.items())
                raise ValueError(f"The parts of a chunk need equally many actions, but {lengths}.")
            actions = (dict(zip(columns, row)) for row in zip(*columns.values()))
        # An array stays whole until it is read, so that it can be checked at once.
        rows: Any = actions if hasattr(actions, "shape") else list(actions)
        self.rows = rows
        if len(rows) == 0:
            raise ValueError("A chunk needs at least one action.")

    @property
    def actions(self) -> list[Any]:
        if not isinstance(self.rows, list):
            self.rows = list(self.rows)
        rows: list[Any] = self.rows
        return rows
