"""The commands' flags as keywords. `npm run reference` writes this file, and `tickgap COMMAND --help` explains them."""

from __future__ import annotations

import os
from collections.abc import Callable, Mapping, Sequence
from typing import Any, Literal, TypedDict, Union

from tickgap.arguments import Schedule

Path = Union[str, "os.PathLike[str]"]
Scene = Union[Path, Callable[..., Any]]


class Playing(TypedDict, total=False):
    policy: Any
    seeds: range | str
    scene: Scene | Sequence[Scene] | Mapping[str, Scene]
    tick: str
    idle: Any
    lag: int
    period: str
    max_ticks: int
    on_skip: str | Callable[[Any], Any]
    python: Path
    timeout: str
    out: Path


class Scoring(Playing, total=False):
    teacher: Any
    schedule: Schedule | Sequence[Schedule] | Mapping[str, Schedule]
    observation_delay: int | str
    chunk_align: Literal["played", "elapsed", "start"]
    metric: str
    margin: float | str
    lower_is_better: bool
    unit: Literal["seed", "game"]
    threads: int
    queue: str
    replay: bool


class Time(Playing, total=False):
    calls: int
    duration: str
    warm_up: int


class Export(Playing, total=False):
    teacher: Any
    schedule: Schedule | Sequence[Schedule] | Mapping[str, Schedule]
    memory: int
    observation_delay: int | str
    chunk_align: Literal["played", "elapsed", "start"]
    threads: int


class Explain(Scoring, total=False):
    kinds: int


class Cure(Scoring, total=False):
    batch: int
    forecast_ticks: int
    baseline: str
    require: str | Sequence[str]


class Play(Scoring, total=False):
    batch: int
    predict: bool
    require: str | Sequence[str]


class Split(Play, total=False):
    baseline: str


class Sweep(Split, total=False):
    budget_ticks: int
    horizon: Sequence[int]


class Forecast(Playing, total=False):
    schedule: Schedule | Sequence[Schedule] | Mapping[str, Schedule]
    observation_delay: int | str
    chunk_align: Literal["played", "elapsed", "start"]
    metric: str
    margin: float | str
    lower_is_better: bool
    batch: int
    rollout: bool | int
    ticks: int
    training_seed: int
    threads: int


class Switch(Scoring, total=False):
    thinker: Any
    error_rate: str | float
    reasoning: bool
    thinker_timeout: str
    think_time: str
    scan: str | Sequence[str]
    mode: Literal["off", "switch", "rule", "advise", "narrate"]
    triggers: str | Sequence[Literal["unsure", "blocked", "stuck", "loop", "novelty", "scene", "learned", "none"]]
    judge: str
    no_frames: bool
    basics: bool
    no_repeats: bool
    unsure_below: float
    commit: bool
    min_hold: str
    cool_down: str
    window_scale: float
    log_games: int


class Live(Playing, total=False):
    teacher: Any
    runs: int
    impose: Schedule
    requests: str
    observation_delay: int | str
    chunk_align: Literal["played", "elapsed", "start"]
    lanes: int
    engine: Literal["twin", "vizdoom"]
    metric: str
    margin: float | str
    lower_is_better: bool
    unit: Literal["seed", "game"]
    baseline: str


class Fidelity(TypedDict, total=False):
    lag: int
    on_skip: str | Callable[[Any], Any]
    policy: Any
    teacher: Any
    scene: Scene | Sequence[Scene] | Mapping[str, Scene]
    python: Path
    timeout: str
    threads: int


class Analyze(TypedDict, total=False):
    metric: str
    margin: float | str
    lower_is_better: bool
    unit: Literal["seed", "game"]
    baseline: str
    require: str | Sequence[str]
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
