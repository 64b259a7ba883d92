"""The common interface that every kind of policy is adapted to, and the context that an adapter gets."""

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
    """The functions that a policy provides for one episode."""

    decide: Callable[..., Any]
    takes_timing: bool = False
    observe: Callable[[Any], Any] | None = None


class Loaded(NamedTuple):
    """A loaded policy, from a file or from an object."""

    start: Callable[[int], Parts]
    decide_all: Callable[[Any], Any] | None = None
    """Computes actions for a batch of stacked observations."""
    batches: str | None = None
    """When the batch function is used: always, or only if the user gives a batch size."""
    settings: Mapping[str, Any] = {}
    """Default settings that the user can override, such as the client of the policy's own library."""
    may_hide_queue: bool = True
    shares_state: bool = False
    """Set where all episodes have one player with a state, and so cannot be played at once."""
    keeps_state: bool = False
    """Set where each episode's player has a state, so that its calls must not overlap."""


@dataclass
class Context:
    """The scene that a policy is loaded for, and the warnings that loading produces."""

    name: str
    scene: Actuated | None
    """None for a scene that runs outside Python."""
    has_memory: bool = False
    has_client: bool = False
    normalize: Any = None
    warnings: list[str] = field(default_factory=list)
    is_corrected: bool = False
    """True if releases before format version 3 played this policy differently."""
    training: WeakSet[Any] = field(default_factory=WeakSet)
    """The PyTorch modules that were in training mode, and must be put back."""

    def set_eval_mode(self, model: Any) -> bool:
        """Puts modules in eval mode, so that dropout and batch norm stop training. Returns True if any was training."""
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
        """Returns the latest frames, oldest first. Early in an episode there are fewer."""
        return list(self.seen)[:: -self.period_ticks][::-1]


def has_parameter(function: Callable[..., Any], name: str) -> bool:
    try:
        return name in inspect.signature(function).parameters
    except ValueError:  # as for a function written in C
        return False
