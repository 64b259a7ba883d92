from __future__ import annotations

import os
from collections import deque
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any, Literal

import gymnasium

from tickgap.arguments import Latencies, Schedule, read_schedule
from tickgap.channel import InputError
from tickgap.memory import Memory
from tickgap.spaces import OutsideSpace, action_reader, copy_of
from tickgap.timelines import plan_ticks

SEEDS = 1 << 32


class RealTime(gymnasium.Wrapper[Any, Any, Any, Any], gymnasium.utils.RecordConstructorArgs):
    """An environment that does not wait for its policy, to train in.

    One step is one decision. It lasts until the next observation, and its reward is the sum over those ticks, whose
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
        memory: int = 0,
        on_skip: Literal["repeat", "idle"] = "repeat",
        observation_delay: int | str = 0,
    ) -> None:
        self._schedule = read_schedule(schedule)
        gymnasium.utils.RecordConstructorArgs.__init__(
            self,
            schedule=self._schedule,
            tick=tick,
            idle=idle,
            lag=lag,
            memory=memory,
            on_skip=on_skip,
            observation_delay=observation_delay,
        )
        gymnasium.Wrapper.__init__(self, env)
        if not isinstance(memory, int) or memory < 0:
            raise InputError(f"memory counts decisions, from 0 up, but is {memory!r}.")
        try:
            self._idle = action_reader(env.action_space)(idle)
        except OutsideSpace as how:
            raise InputError(f"idle={idle!r} is outside the action space {env.action_space}. {how}") from None
        self._memory = Memory(env, self._idle, memory) if memory else None
        if self._memory:
            self.observation_space = self._memory.space()
        self._rules = {"tick": tick, "lag": lag, "onSkip": on_skip, "observationDelay": observation_delay}
        self._rules["folder"] = os.getcwd()
        self._log: TemporaryDirectory[str] | None = None
        self._ticks: list[tuple[int, int, int]] = []
        self._awaited: deque[int] = deque()
        # Bad timing is refused here, and not in the first episode.
        self._plan(0, 0)

    def __getstate__(self) -> dict[str, Any]:
        """A copy writes a log of its own, since this one goes when this wrapper does."""
        return {**self.__dict__, "_log": None}

    def _plan(self, seed: int, first: int) -> list[tuple[int, int, int]]:
        if not isinstance(self._schedule, Latencies):
            self._spec = self._schedule
        elif self._log is None:
            self._log = TemporaryDirectory(prefix="tickgap-")
            self._spec = self._schedule.write(Path(self._log.name, "latencies.csv"))
        ticks, awaited = plan_ticks({**self._rules, "schedule": self._spec}, seed, first)
        self._awaited.extend(awaited)
        return ticks

    def reset(self, *, seed: int | None = None, options: dict[str, Any] | None = None) -> tuple[Any, dict[str, Any]]:
        self._observation, info = self.env.reset(seed=seed, options=options)
        self._seed = int(self.np_random.integers(SEEDS) if seed is None else seed) % SEEDS
        self._awaited.clear()
        self._ticks = self._plan(self._seed, 0)
        self._tick, self._paid_tick, self._asks = 0, 0, self._ticks[0][0]
        self._pending: deque[Any] = deque()
        self._in_force = self._idle
        self._reward, self._terminated, self._truncated, self._info = 0.0, False, False, info
        # Where a request fails or is overtaken, the first that is used goes out later.
        # The first step has those ticks' reward.
        self._run_to_observation()
        if self._memory is None:
            return self._observation, info
        self._memory.clear()
        return self._memory.joined(self._observation), info

    def step(self, action: Any) -> tuple[Any, float, bool, bool, dict[str, Any]]:
        if not self._ticks:
            raise gymnasium.error.ResetNeeded("Call reset() before step().")
        self._pending.append(copy_of(action))
        if self._awaited:
            self._awaited.popleft()
        self._asks -= 1
        self._run_to_observation()
        observation, reward = self._observation, self._reward
        info = {**self._info, "ticks": self._tick - self._paid_tick}
        self._reward, self._paid_tick = 0.0, self._tick
        if self._memory:
            self._memory.add(copy_of(action))
            observation = self._memory.joined(observation, self._awaited[0] if self._awaited else 0)
        return observation, reward, self._terminated, self._truncated, info

    def _run_to_observation(self) -> None:
        ticks = self._ticks
        while self._asks == 0 and not (self._terminated or self._truncated):
            _, landing, plays = ticks[self._tick]
            while landing:
                landing -= 1
                self._in_force = self._pending.popleft()
            action = copy_of(self._in_force if plays else self._idle)
            self._observation, reward, self._terminated, self._truncated, self._info = self.env.step(action)
            self._reward += float(reward)
            self._tick += 1
            if self._tick == len(ticks):
                ticks += self._plan(self._seed, self._tick)
            self._asks = ticks[self._tick][0]
