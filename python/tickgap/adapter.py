"""What every kind of policy is turned into, and what it is told for that."""

from __future__ import annotations

import inspect
from collections import deque
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any, NamedTuple
from weakref import WeakSet

if TYPE_CHECKING:
    from tickgap.actions import Actuated


class Parts(NamedTuple):
    """What a policy has for one episode."""

    decide: Callable[..., Any]
    takes_timing: bool = False
    observe: Callable[[Any], Any] | None = None


class Loaded(NamedTuple):
    """A policy, whether a file or an object gave it."""

    start: Callable[[int], Parts]
    decide_all: Callable[[Any], Any] | None = None
    """Answers stacked observations."""
    batches: str | None = None
    """When that is used: always, or on-request."""
    settings: Mapping[str, Any] = {}
    """Those that it plays with unless the user gives others, such as its library's own client."""
    may_hide_queue: bool = True
    shares_state: bool = False
    """Set where all episodes have one player with a state, and so cannot be played at once."""
    keeps_state: bool = False
    """Set where each episode's player has a state, so that its calls must not overlap."""


@dataclass
class Context:
    """Where a policy is to play, and what loading it has to report."""

    name: str
    scene: Actuated | None
    """None for a scene that runs outside Python."""
    has_memory: bool = False
    has_client: bool = False
    normalize: Any = None
    warnings: list[str] = field(default_factory=list)
    is_corrected: bool = False
    """Set where releases before format version 3 played it otherwise."""
    training: WeakSet[Any] = field(default_factory=WeakSet)
    """The PyTorch modules that were in training mode, and must be put back."""

    def set_eval_mode(self, model: Any) -> bool:
        """Dropout and batch norm would otherwise go on training. Gives whether any part was still doing so."""
        if not any(kind.__module__ == "torch.nn.modules.module" for kind in type(model).__mro__):
            return False
        training = [module for module in model.modules() if module.training]
        if training:
            self.training.update(training)
            model.eval()
        return bool(training)


class Frames:
    """The latest observations of an episode, one control period apart. `observe` must see every tick."""

    def __init__(self, count: int, context: Context) -> None:
        self.period_ticks = context.scene.period_ticks if context.scene else 1
        self.seen: deque[Any] = deque(maxlen=(count - 1) * self.period_ticks + 1)
        self.observe = self.seen.append

    def latest(self) -> list[Any]:
        """Oldest first. Early in an episode there are fewer."""
        return list(self.seen)[:: -self.period_ticks][::-1]


def has_parameter(function: Callable[..., Any], name: str) -> bool:
    try:
        return name in inspect.signature(function).parameters
    except ValueError:  # as for a function written in C
        return False
