"""The commands' flags as keyword arguments. `tickgap COMMAND --help` says what each does."""

from __future__ import annotations

import os
from collections.abc import Callable, Mapping, Sequence
from typing import Any, Literal, TypedDict, Union

from tickgap.arguments import Schedule

Path = Union[str, "os.PathLike[str]"]
Scene = Union[Path, Callable[..., Any]]


class Machine(TypedDict, total=False):
    python: Path
    timeout: str
    out: Path


class Clock(Machine, total=False):
    scene: Scene | Sequence[Scene] | Mapping[str, Scene]
    tick: str
    idle: Any
    lag: int
    period: str
    max_ticks: int
    on_skip: str | Callable[[Any], Any]
    """What is played when no action is due: repeat, idle, or keep: and components, as in keep:-1."""
    seeds: range | str
    policy: Any
    """A function, a model, a `Policy` or what the command takes; or a list of them, or a dict by label."""


class Time(Clock, total=False):
    calls: int
    duration: str
    warm_up: int


class Rules(Clock, total=False):
    teacher: Any
    schedule: Schedule | Sequence[Schedule]
    observation_delay: int | str
    chunk_align: Literal["played", "elapsed", "start"]
    threads: int
    """With objects, more than 1 copies them into that many processes."""


class Export(Rules, total=False):
    memory: int


class Metric(TypedDict, total=False):
    metric: str
    margin: float | str
    lower_is_better: bool
    unit: Literal["seed", "game"]


class Run(Rules, Metric, total=False):
    queue: str
    replay: bool
    """Whether to film a game for the report. By default only a notebook and `out` do."""


class Cure(Run, total=False):
    batch: int


class Explain(Run, total=False):
    kinds: int


class Play(Cure, total=False):
    predict: bool


class Claims(TypedDict, total=False):
    baseline: str
    require: str | Sequence[str]


class Split(Play, Claims, total=False):
    pass


class Sweep(Split, total=False):
    budget_ticks: int
    horizon: Sequence[int]


class Analyze(Metric, Claims, total=False):
    teacher: str
    no_waiting: str
    paused: str
    policy: str | Sequence[str]
    schedule: str | Sequence[str]
    arm_column: str
    schedule_column: str
    seed_column: str
    task_column: str
    game_column: str
    out: Path
