from __future__ import annotations

import os
from collections.abc import Callable
from functools import partial
from numbers import Real
from tempfile import TemporaryDirectory
from typing import Any

import gymnasium
import numpy as np

from tickgap import Chunk
from tickgap.arguments import Latencies, Schedule, read_schedule, schedule_data
from tickgap.channel import InputError
from tickgap.client import Client, Rules
from tickgap.engine import ask, to_json
from tickgap.lane import Timeline, read_block
from tickgap.memory import Memory
from tickgap.spaces import OutsideSpace, action_reader, copy_of

SEEDS = 1 << 32


class RealTime(gymnasium.Wrapper[Any, Any, Any, Any], gymnasium.utils.RecordConstructorArgs):
    """An environment that does not wait for its policy, to train in.

    One step is one decision, which is an action or a `Chunk`. With `chunk=N` every action is N of the environment's.
    It lasts until the next observation. Its reward and the numbers in its info are the sums over those ticks, whose
    number is `info["ticks"]`. The observation gains the last `memory` decisions. Play what was trained here with
    `tickgap.Policy(model, memory=memory)`.
    """

    def __init__(
        self,
        env: gymnasium.Env[Any, Any],
        *,
        schedule: Schedule,
        tick: str,
        idle: Any,
        lag: int = 1,
        period: str | None = None,
        memory: int = 0,
        on_skip: str | Callable[[Any], Any] = "repeat",
        observation_delay: int | str = 0,
        chunk: int | None = None,
        **client: Any,
    ) -> None:
        """`client` is any of `every`, `execute`, `blend`, `ensemble` and `align`."""
        self._schedule = read_schedule(schedule)
        timing: dict[str, Any] = {"tick": tick, "lag": lag, "period": period}
        gymnasium.utils.RecordConstructorArgs.__init__(
            self,
            schedule=self._schedule,
            idle=idle,
            memory=memory,
            on_skip=on_skip,
            observation_delay=observation_delay,
            chunk=chunk,
            **timing,
            **client,
        )
        gymnasium.Wrapper.__init__(self, env)
        if not isinstance(memory, int) or memory < 0:
            raise InputError(f"memory counts decisions, from 0 up, but is {memory!r}.")
        try:
            self._idle = action_reader(env.action_space)(idle)
        except OutsideSpace as how:
            raise InputError(f"idle={idle!r} is outside the action space {env.action_space}. {how}") from None
        self._memory = Memory(env.action_space, env.observation_space, self._idle, memory) if memory else None
        if self._memory:
            self.observation_space = self._memory.space()
        self._takes_rows = chunk is not None
        if chunk is not None:
            self.action_space = gymnasium.vector.utils.batch_space(env.action_space, chunk)
        self._given = {key: value for key, value in timing.items() if value is not None}
        self._given.update(observationDelay=observation_delay, idle=to_json(self._idle), folder=os.getcwd())
        self._given["client"] = {key: value for key, value in client.items() if value is not None}
        self._given["onSkip"] = "repeat" if callable(on_skip) else on_skip
        self._log: TemporaryDirectory[str] | None = None
        self._timeline: Timeline | None = None
        # Validates the timing now, so that an error is not delayed until the first episode.
        self._rules = Rules(**self._plan(0, 0)["rules"])
        if callable(on_skip):
            self._rules = self._rules._replace(on_skip=partial(_on_a_copy, on_skip))

    def __getstate__(self) -> dict[str, Any]:
        """A copy writes its own latency log, since this one is deleted with this wrapper. It needs a reset."""
        return {**self.__dict__, "_log": None, "_timeline": None}

    def _plan(self, seed: int, first: int) -> dict[str, Any]:
        if not isinstance(self._schedule, Latencies):
            self._spec = self._schedule
        elif self._log is None:
            self._log = TemporaryDirectory(prefix="tickgap-")
            self._spec = ask("schedule", schedule=schedule_data(self._schedule), folder=self._log.name)
        return dict(ask("timeline", rules={**self._given, "schedule": self._spec}, seed=seed, first=first))

    def reset(self, *, seed: int | None = None, options: dict[str, Any] | None = None) -> tuple[Any, dict[str, Any]]:
        self._observation, info = self.env.reset(seed=seed, options=options)
        self._seed = int(self.np_random.integers(SEEDS) if seed is None else seed) % SEEDS
        self._timeline, self._decisions = Timeline(Client(self._idle, self._rules)), 0
        self._timeline.go_on(read_block(self._plan(self._seed, 0)["block"]))
        self._reward, self._terminated, self._truncated, self._paid_tick = 0.0, False, False, 0
        self._info: dict[str, Any] = {}
        # Where a request fails or is overtaken, the first that is used goes out later.
        # The first step has those ticks' reward.
        self._run_to_observation(self._timeline)
        if self._memory is None:
            return self._observation, info
        self._memory.clear()
        return self._memory.joined(self._observation), info

    def step(self, action: Any) -> tuple[Any, float, bool, bool, dict[str, Any]]:
        timeline = self._timeline
        if timeline is None:
            raise gymnasium.error.ResetNeeded("Call reset() before step().")
        if self._takes_rows or isinstance(action, Chunk):
            if self._memory:
                raise InputError("memory is for single actions.")
            action = Chunk(map(copy_of, (action if isinstance(action, Chunk) else Chunk(action)).actions))
        else:
            action = copy_of(action)
        self._decisions += 1
        if not timeline.submit(action):
            timeline.go_on(read_block(self._plan(self._seed, self._decisions)["block"]))
        self._run_to_observation(timeline)
        observation, reward, info = self._observation, self._reward, self._info
        info["ticks"] = timeline.client.tick - self._paid_tick
        self._reward, self._paid_tick, self._info = 0.0, timeline.client.tick, {}
        if self._memory:
            self._memory.add(action)
            observation = self._memory.joined(observation, timeline.awaited())
        return observation, reward, self._terminated, self._truncated, info

    def _run_to_observation(self, timeline: Timeline) -> None:
        client = timeline.client
        while client.tick < timeline.observed_at and not (self._terminated or self._truncated):
            self._observation, reward, self._terminated, self._truncated, info = self.env.step(copy_of(client.step()))
            self._reward += float(reward)
            if info:
                _add_info(self._info, info)


def _on_a_copy(function: Callable[[Any], Any], action: Any) -> Any:
    return function(copy_of(action))


def _add_info(total: dict[str, Any], info: dict[str, Any]) -> None:
    """Merges one tick's info.

    Numbers are summed and flags stay set, with the last value under `KEY.last`. Other values are replaced.
    """
    for key, value in info.items():
        if isinstance(value, (bool, np.bool_)):
            total[key], total[f"{key}.last"] = total.get(key, False) or value, value
        elif isinstance(value, Real):
            total[key], total[f"{key}.last"] = total.get(key, 0) + value, value
        else:
            total[key] = value
