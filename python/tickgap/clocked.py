"""The online client on the wall clock, with its policy on other threads."""

from __future__ import annotations

import math
import time
import warnings
from collections import deque
from collections.abc import Callable, Iterator, Mapping
from functools import partial
from typing import Any, NamedTuple

from tickgap.actions import Actuated
from tickgap.adapter import Loaded
from tickgap.calls import Call, Caller, Threads
from tickgap.channel import InputError
from tickgap.client import Rules
from tickgap.foresight import HOOK_REFUSAL, Foresight
from tickgap.online import OnlineClient, Pacing
from tickgap.records import MOST_RECORDED_TICKS, Recording, RequestLog, plain
from tickgap.spaces import copy_of

# A call that has timed out cannot be cancelled, so its retry needs another thread.
SPARE_THREADS = 8
KEPT_LATENCIES = 100_000
# A tick that lasts this many times its length is late. The loop is judged over a window of ticks.
LATE, WINDOW_TICKS, MOST_DRIFT, MOST_LATE_SHARE = 1.5, 50, 0.1, 0.1
WRAPPERS = ("queue", "hold", "stale")


class NoAnswerError(RuntimeError):
    """The policy has given no usable answer for longer than the controller's `patience`."""


class Limits(NamedTuple):
    tick_s: float
    patience_s: float
    pad_s: float = 0
    timeout_s: float | None = None

    def ticks(self, duration_s: float) -> int:
        """Converts a latency to whole ticks, as `gapTicks` in src/emulator/gaps.ts does."""
        return max(1, math.ceil(duration_s / self.tick_s - 1e-9))


class Stats(NamedTuple):
    """The controller's counters since the latest `reset`."""

    ticks: int
    waited_ticks: int
    """Ticks on which no action was due, so that the waiting rule was played."""
    late_ticks: int
    """Ticks that lasted over one and a half times their nominal length."""
    requests: int
    failures: int


class ClockedClient:
    def __init__(
        self,
        loaded: Loaded,
        robot: Actuated,
        settings: Mapping[str, Any],
        rules: Rules,
        pacing: Pacing,
        limits: Limits,
        foresight: Foresight | None = None,
        log: RequestLog | None = None,
        clock: Callable[[], float] = time.perf_counter,
    ) -> None:
        self._loaded, self._robot, self._settings, self._log, self._clock = loaded, robot, settings, log, clock
        self._rules, self._pacing, self._limits, self._foresight = rules, pacing, limits, foresight
        self._pad_ticks = limits.ticks(limits.pad_s)
        self._timeout_ticks = math.inf if limits.timeout_s is None else limits.ticks(limits.timeout_s)
        self._wrappers = {name: settings[name] for name in WRAPPERS if settings.get(name)}
        _, self._takes_timing, hook = loaded.start(0)
        self._has_hook = hook is not None
        if hook and foresight and foresight.rollout:
            raise InputError(HOOK_REFUSAL)
        is_serial = self._has_hook or self._wrappers or loaded.shares_state or loaded.keeps_state
        self._threads = Threads(1 if is_serial else pacing.inflight + (SPARE_THREADS if limits.timeout_s else 0))
        self._latencies_s: deque[float] = deque(maxlen=KEPT_LATENCIES)
        self._warned: set[str] = set()
        self._episode = -1
        self._caller: Caller | None = None
        # For an imposed schedule: the gap that each request must take, negative if it is to fail.
        self._imposed: Iterator[int] | None = None
        self._begin(None)

    def reset(self, seed: int | None = None) -> None:
        """Begins an episode, and drops the answers that are still on their way. Give the seed of a simulator."""
        self._begin(seed)

    def _begin(self, seed: int | None) -> None:
        if self._caller:
            self._caller.is_over = True
        if self._episode < 0 or self._online.tick > 0:
            self._episode += 1
        self._online: OnlineClient = OnlineClient(self._robot.idle, self._rules, self._pacing)
        self._caller = Caller(
            self._loaded,
            self._robot,
            self._episode if seed is None else seed,
            self._wrappers,
            self._foresight,
            self._clock,
        )
        self._recording = None if seed is None else Recording(seed, [action for action, _ in self._online.history][1:])
        self._memory: Any = None
        self._unanswered_since_s: float | None = None
        self._fault: BaseException | None = None
        self._late_ticks = self._requests = self._failures = 0
        self._stepped_s = self._window_s = 0.0
        self._late_before_window = 0

    def step(self, observation: Any) -> Any:
        """Gives this tick's action at once. Call it on every tick."""
        online, caller, now_s = self._online, self._caller, self._clock()
        if caller is None:
            raise RuntimeError("The controller is closed.")
        if online.pending:
            self._take_in(now_s)
        if self._unanswered_since_s is not None and now_s - self._unanswered_since_s > self._limits.patience_s:
            raise NoAnswerError(
                f"The policy has given no usable answer for {self._limits.patience_s:g} s. Stop the robot, and call "
                "reset() to go on. If the policy is only slow, give the controller a longer patience."
            ) from self._fault
        self._watch_loop(now_s)
        # A delayed observation shows the first tick more than once.
        if self._has_hook and not 0 < online.tick <= self._pacing.observation_delay:
            self._threads.tasks.put(partial(caller.observe, copy_of(observation)))
        if online.is_due():
            self._send(caller, observation, now_s)
        action = online.step()
        if self._recording:
            self._recording.actions.append(action)
            if online.tick > MOST_RECORDED_TICKS:
                self._recording = None
        return copy_of(action)

    def _send(self, caller: Caller, observation: Any, now_s: float) -> None:
        online = self._online
        call = Call(online.tick, online.seen(), now_s, self._given(observation))
        if self._takes_timing:
            call.timing = online.timing()
        if self._foresight:
            call.forecast_at = self._foresight.tick_for(call.sent_at, call.seen[0])
            call.ahead = online.actions_up_to(call.forecast_at)
        if self._imposed:
            call.imposed_ticks = next(self._imposed)
        if self._unanswered_since_s is None:
            self._unanswered_since_s = now_s
        self._requests += 1
        online.send(call)
        if call.imposed_ticks > 0:
            self._threads.tasks.put(partial(caller.answer, call))
        else:
            call.outcome = (now_s, None, None)

    def _given(self, observation: Any) -> Any:
        if not self._settings.get("memory"):
            return copy_of(observation)
        if self._memory is None:
            from tickgap.memory import Memory
            from tickgap.plain_spaces import space_like

            robot = self._robot
            space = space_like(observation) if robot.observation_space is None else robot.observation_space
            self._memory = Memory(robot.space, space, robot.idle, self._settings["memory"])
        return self._memory.joined(copy_of(observation))

    def _take_in(self, now_s: float) -> None:
        online = self._online
        calls: list[Any] = online.pending
        for call in calls:
            if not call.has_ended:
                self._settle(call, online.tick - call.sent_at, now_s)
        ended: list[Any] = online.take_in()
        for call in ended:
            call.observation = call.timing = call.ahead = call.outcome = None
            if call.decision is not None:
                self._unanswered_since_s = now_s if online.pending else None
                if self._memory:
                    self._memory.add(call.decision)
            if self._recording:
                self._recording.ended.append((call, online.tick))
            if self._log:
                self._log.add(self._episode, call)

    def _settle(self, call: Call, ticks: int, now_s: float) -> None:
        """Completes a call that has returned or timed out, unless padding or an imposed schedule delays it."""
        timeout_s = self._limits.timeout_s or math.inf
        ended_s, decision, fault = call.outcome or (math.inf, None, None)
        call.latency_s = min(min(ended_s, now_s) - call.sent_s, timeout_s)
        if ended_s > now_s + 1e-9 or ended_s - call.sent_s > timeout_s + 1e-9:
            if ticks < self._timeout_ticks:
                return
            call.status, call.latency_s = "timeout", timeout_s
        elif ticks < max(abs(call.imposed_ticks), 1 if decision is None else self._pad_ticks):
            return
        elif decision is None:
            call.status = "error"
        else:
            call.status, call.decision = "ok", decision
            self._latencies_s.append(call.latency_s)
        call.has_ended = True
        if call.decision is None:
            self._failures += 1
        if fault:
            self._fault = fault
            self._warn("failure", f"A call of the policy failed, and the waiting rule covers for it: {fault!r:.400}")

    def _watch_loop(self, now_s: float) -> None:
        tick, tick_s = self._online.tick, self._limits.tick_s
        self._late_ticks += tick > 0 and now_s - self._stepped_s > LATE * tick_s
        self._stepped_s = now_s
        if tick % WINDOW_TICKS:
            return
        mean_s, late = (now_s - self._window_s) / WINDOW_TICKS, self._late_ticks - self._late_before_window
        self._window_s, self._late_before_window = now_s, self._late_ticks
        if tick > 0 and (abs(mean_s / tick_s - 1) > MOST_DRIFT or late > MOST_LATE_SHARE * WINDOW_TICKS):
            self._warn(
                "tick",
                f"The control loop does not keep its tick of {1000 * tick_s:g} ms: its last {WINDOW_TICKS} ticks took "
                f"{1000 * mean_s:.3g} ms on average, and {late} were late. The scores were for a loop that keeps it.",
            )

    def _warn(self, topic: str, message: str) -> None:
        if topic not in self._warned:
            self._warned.add(topic)
            warnings.warn(message, RuntimeWarning, stacklevel=2)

    @property
    def stats(self) -> Stats:
        online = self._online
        return Stats(online.tick, online.waited_ticks, self._late_ticks, self._requests, self._failures)

    def _recorded(self, counts: Mapping[str, float]) -> dict[str, Any]:
        if self._recording is None or self._online.tick == 0:
            raise InputError(
                f"Only an episode that began with reset(seed) is recorded, for 1 to {MOST_RECORDED_TICKS:,} ticks."
            )
        rules, pacing = self._rules, self._pacing
        return {
            **self._recording.to_json(self._online.pending, self._online.tick, counts),
            "settings": {name: value for name, value in self._settings.items() if name != "normalize"},
            "rules": {
                "tickMs": round(1000 * self._limits.tick_s, 9),
                "idle": plain(self._robot.idle),
                "lag": pacing.lag,
                "periodTicks": rules.period_ticks,
                "observationDelay": pacing.observation_delay,
                "onSkip": "object:ON_SKIP" if callable(rules.on_skip) else rules.on_skip,
                "chunkAlign": rules.align,
                "inflight": pacing.inflight,
                "overtakes": pacing.overtakes,
            },
        }

    def close(self) -> None:
        """Waits up to `patience` for a running call, and closes the request log."""
        if self._caller is None:
            return
        self._caller.is_over, self._caller = True, None
        self._threads.close(self._limits.patience_s)
        if self._log:
            self._log.close(self._limits.patience_s)
