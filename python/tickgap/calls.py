"""Calls a policy on threads of its own, so that the control loop never waits for it."""

from __future__ import annotations

import sys
import threading
import time
import weakref
from collections.abc import Callable
from queue import SimpleQueue
from typing import Any, Optional

from tickgap import Timing
from tickgap.actions import Actuated
from tickgap.adapter import Loaded, Parts
from tickgap.foresight import Foresight, Outlook, look_ahead, roll_out
from tickgap.online import Request
from tickgap.spaces import copy_of
from tickgap.wrappers import Decide, wrapped

Task = Optional[Callable[[], Any]]


def _work(tasks: SimpleQueue[Task], records_gradients: bool | None) -> None:
    # PyTorch keeps this setting by thread, and a policy may rely on its program having turned it off.
    if records_gradients is not None:
        sys.modules["torch"].set_grad_enabled(records_gradients)
    while task := tasks.get():
        task()
        del task


def _dismiss(tasks: SimpleQueue[Task], count: int) -> None:
    for _ in range(count):
        tasks.put(None)


class Threads:
    """Daemon threads that run tasks in order, so that a hung task does not keep the program from exiting."""

    def __init__(self, count: int) -> None:
        self.tasks: SimpleQueue[Task] = SimpleQueue()
        torch = sys.modules.get("torch")
        given = (self.tasks, torch.is_grad_enabled() if torch else None)
        self.all = [threading.Thread(target=_work, args=given, name="tickgap", daemon=True) for _ in range(count)]
        for thread in self.all:
            thread.start()
        self.dismiss = weakref.finalize(self, _dismiss, self.tasks, count)

    def close(self, wait_s: float) -> None:
        self.dismiss()
        deadline_s = time.monotonic() + wait_s
        for thread in self.all:
            thread.join(max(0, deadline_s - time.monotonic()))


class Call(Request):
    """One call of the policy: its inputs, and its result with the wall-clock time."""

    def __init__(self, sent_at: int, seen: tuple[int, int], sent_s: float, observation: Any) -> None:
        super().__init__(sent_at, seen)
        self.sent_s, self.observation = sent_s, observation
        self.timing: Timing | None = None
        # For a forecaster: the actions that will be played up to the forecast tick.
        self.ahead: list[Any] | None = None
        self.imposed_ticks = 1
        # The policy's thread sets all three at once: when the call returned, and its decision or its exception.
        self.outcome: tuple[float, Any, BaseException | None] | None = None
        self.latency_s = 0.0
        self.status = "pending"


class Caller:
    """One episode's player, which starts on the policy's thread so that no earlier call is still using the model."""

    def __init__(
        self,
        loaded: Loaded,
        robot: Actuated,
        seed: int,
        wrappers: dict[str, int],
        foresight: Foresight | None,
        clock: Callable[[], float],
    ) -> None:
        self.loaded, self.robot, self.seed, self.wrappers, self.clock = loaded, robot, seed, wrappers, clock
        self.foresight = foresight
        self.is_over = False
        self.starting = threading.Lock()
        self.parts: Parts | None = None
        self.hook_fault: BaseException | None = None
        # Each thread's current call and, with a forecaster, its `Outlook`.
        self.present = threading.local()
        self.decide: Decide = wrapped(self._decide, lambda: self.present.call.seen[0], robot.idle, **wrappers)

    def _started(self) -> Parts:
        with self.starting:
            self.parts = self.parts or self.loaded.start(self.seed)
            return self.parts

    def _outlook(self, foresight: Foresight) -> Outlook:
        if not hasattr(self.present, "outlook"):
            self.present.outlook = Outlook(foresight, self._started().observe)
        outlook: Outlook = self.present.outlook
        return outlook

    def _decide(self, observation: Any) -> Any:
        parts, timing = self._started(), self.present.call.timing
        if timing and self.foresight:
            timing = self._outlook(self.foresight).timing(timing)
        keywords = {"timing": timing} if parts.takes_timing else {}
        # Under queue= one observation serves several calls.
        given = copy_of(observation) if self.wrappers else observation
        return self.robot.read_decision(parts.decide(given, **keywords))

    def _decide_ahead(self, call: Call, foresight: Foresight) -> Any:
        outlook = self._outlook(foresight)
        outlook.begin(call.observation, call.seen[0])
        look_ahead(foresight.forecaster, [outlook], [call.ahead or []])
        return roll_out(foresight, [outlook], lambda: [self.decide(outlook.observation())], self.robot.period_ticks)[0]

    def observe(self, observation: Any) -> None:
        if self.is_over:
            return
        try:
            hook = self._outlook(self.foresight).observe if self.foresight else self._started().observe
            if hook:
                hook(observation)
        except BaseException as error:
            self.hook_fault = error

    def answer(self, call: Call) -> None:
        if self.is_over or call.has_ended:
            return
        decision, fault, self.hook_fault = None, self.hook_fault, None
        self.present.call = call
        try:
            if not fault:
                decision = self._decide_ahead(call, self.foresight) if self.foresight else self.decide(call.observation)
        except BaseException as error:  # sys.exit() in a policy is a failed call too
            fault = error
        call.outcome = (self.clock(), decision, fault)
