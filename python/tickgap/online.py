"""The client for real time, where nobody knows when an answer will arrive. It counts ticks, and has no clock.

The emulator works the same rules out in advance, in src/emulator/requests.ts, and a property test holds the two equal.
"""

from __future__ import annotations

from collections import deque
from typing import Any, NamedTuple

from tickgap import Timing
from tickgap.client import GOES_ON, Client, Rules
from tickgap.spaces import copy_of


class Pacing(NamedTuple):
    """When requests are sent, and the delays that the robot itself adds."""

    every: int = 0
    inflight: int = 1
    overtakes: bool = False
    lag: int = 1
    observation_delay: int = 0


class Request:
    def __init__(self, sent_at: int, seen: tuple[int, int]) -> None:
        self.sent_at, self.seen = sent_at, seen
        self.forecast_at: int | None = None
        # Set once it has succeeded or failed. A failure has no decision.
        self.has_ended = False
        self.decision: Any = None


class OnlineClient:
    """On each tick call `take_in`, then `send` if `is_due`, and then `step`.

    An action that is given out now reaches the world `lag` ticks later, so the client runs that far ahead.
    """

    def __init__(self, idle: Any, rules: Rules, pacing: Pacing) -> None:
        self.client, self.rules, self.pacing = Client(idle, rules), rules, pacing
        self.tick = self.due_at = self.waited_ticks = 0
        self.pending: list[Request] = []
        self.latest_used_at = -1
        # For each tick from the observed one to the client's: its action, and the client's `played_ticks` then.
        self.history = deque([(idle, 0)], maxlen=pacing.observation_delay + pacing.lag)
        # When each of the latest answers is in force, and how long that is after its observation.
        self.landings: deque[tuple[int, int]] = deque()
        self.delay: int | None = None
        for _ in range(pacing.lag - 1):
            self._step_client()

    def take_in(self) -> list[Request]:
        """Returns the requests that end on this tick. If a newer answer has overtaken one, its decision is dropped."""
        pending = self.pending
        if self.pacing.overtakes:
            ended = [request for request in pending if request.has_ended]
            answered = (request.sent_at for request in ended if request.decision is not None)
            newest = self.latest_used_at = max([self.latest_used_at, *answered])
            for request in ended:
                if request.sent_at != newest:
                    request.decision = None
        else:
            count = 0
            while count < len(pending) and pending[count].has_ended:
                count += 1
            ended = pending[:count]
        for request in ended:
            pending.remove(request)
            self._end(request)
        return ended

    def _end(self, request: Request) -> None:
        tick, execute, period_ticks = self.tick, self.rules.execute, self.rules.period_ticks
        in_force_at = tick + self.pacing.lag
        self.due_at = request.sent_at + self.pacing.every * period_ticks
        if request.decision is None:
            return
        if execute is not None:
            self.due_at = in_force_at + execute * period_ticks - 1
        if request.forecast_at is not None:
            # An early answer waits for the tick that it was asked about.
            in_force_at = max(in_force_at, request.forecast_at + 1)
        self.client.forecast_at = request.forecast_at
        self.client.receive(request.decision, tick, in_force_at, request.seen)
        if request.decision is not GOES_ON:
            self.landings.append((in_force_at, in_force_at - request.seen[0]))

    def is_due(self) -> bool:
        tick = self.tick
        return len(self.pending) < self.pacing.inflight and tick >= self.due_at and tick % self.rules.period_ticks == 0

    def seen(self) -> tuple[int, int]:
        """Returns the tick that the current observation shows, and the client's `played_ticks` at that tick."""
        return self.client.tick + 1 - len(self.history), self.history[0][1]

    def send(self, request: Request) -> None:
        self.pending.append(request)

    def timing(self) -> Timing:
        client, (observed_at, _) = self.client, self.seen()
        action, *given_out = (copy_of(action) for action, _ in self.history)
        end = (client.coming[-1] if client.coming else client.in_force).end
        pending = [*given_out, *client.timing(self.tick).pending][: max(0, end - observed_at - 1)]
        return Timing(observed_at, self.delay, action, pending)

    def actions_up_to(self, last_tick: int) -> list[Any]:
        """Returns the actions from the observed tick up to this one."""
        _, *given_out = (action for action, _ in self.history)
        return [*given_out, *self.client.actions_up_to(last_tick)][: last_tick - self.seen()[0]]

    def step(self) -> Any:
        action = self._step_client()
        self.tick += 1
        self.waited_ticks += self.client.tick > self.client.in_force.last_tick
        while self.landings and self.landings[0][0] <= self.tick:
            self.delay = self.landings.popleft()[1]
        return action

    def _step_client(self) -> Any:
        action = self.client.step()
        self.history.append((action, self.client.played_ticks))
        return action
