"""One episode's client: how answers become each tick's action. It knows ticks, and no environment, clock or engine.

It must run where there is no Node, so src/emulator has a twin, and a property test holds the two equal.
"""

from __future__ import annotations

from collections import deque
from collections.abc import Callable, Sequence
from typing import Any, NamedTuple

from tickgap import Chunk, Timing
from tickgap.channel import InputError
from tickgap.mixing import Ensemble, Span, blended
from tickgap.spaces import copy_of
from tickgap.waiting import waiting_rule

# A marker that a policy returns in place of a decision, to keep playing its previous chunk.
GOES_ON = Chunk([None])


class Rules(NamedTuple):
    """The client's settings. At most one of `execute`, `blend` and `ensemble` is set."""

    on_skip: str | Callable[[Any], Any] = "repeat"
    align: str = "played"
    execute: int | None = None
    blend: float | None = None
    ensemble: float | None = None
    period_ticks: int = 1
    chunk_refusal: str | None = None
    """The error message for a chunk, if the user has not chosen a waiting rule."""


class Answer:
    """One answer of the policy. An action's tick is the tick of the state that it produces."""

    __slots__ = (
        "action",
        "actions",
        "arrives_at",
        "first_tick",
        "in_force_at",
        "is_expired",
        "last_tick",
        "observed_at",
        "planned_at",
        "waits",
    )

    def __init__(self, action: Any = None, observed_at: int = -1, arrives_at: int = 0, in_force_at: int = 0) -> None:
        self.action, self.observed_at, self.arrives_at, self.in_force_at = action, observed_at, arrives_at, in_force_at
        # A chunk has an action for each tick from `first_tick` to `last_tick`.
        self.actions: Sequence[Any] | None = None
        self.first_tick = self.last_tick = 0
        # The tick that a chunk was planned from.
        self.planned_at = -1
        # Whether a chunk has no action left when it lands.
        self.is_expired = False
        # The action to play while waiting after this answer, if it is known yet.
        self.waits: list[Any] | None = None

    @property
    def end(self) -> int:
        """The first tick that this answer has no action for. An expired chunk still ends the chunk before it."""
        return max(self.last_tick + 1, self.in_force_at)


class Client:
    """Call `receive` with each answer, in order and before it is in force, and `step` for each tick's action."""

    def __init__(self, idle: Any, rules: Rules) -> None:
        self.idle, self.rules, self.period_ticks = idle, rules, rules.period_ticks
        self.wait_after = waiting_rule(rules.on_skip, idle)
        self.needs_chunks = next(
            (key for key in ("execute", "blend", "ensemble") if getattr(rules, key) is not None), ""
        )
        self.tick = 0
        self.in_force = Answer(idle)
        self.coming: deque[Answer] = deque()
        # Answers are reused: with thousands of episodes, allocating one for each decision takes a third of the time.
        self.spare: Answer | None = None
        # The earlier chunks that a new chunk is mixed with.
        self.earlier: list[Span] = []
        # Answers that land together count once, since only the last is played.
        self.decisions = 0
        self.latest_observed_at = self.latest_in_force_at = -1
        self.has_chunks = False
        # With a forecaster: the tick whose state the next answer was asked about.
        self.forecast_at: int | None = None
        self.skipped_ticks = self.played_ticks = self.age_ticks = self.landed = self.expired = 0

    def receive(self, decision: Any, arrives_at: int, in_force_at: int, seen: tuple[int, int] | None = None) -> None:
        """Takes an answer to the current tick. For an earlier tick, give `seen` and the `played_ticks` of that time."""
        tick = self.tick if seen is None else seen[0]
        # A delayed observation shows the first tick more than once.
        if self.latest_observed_at != tick and self.latest_in_force_at != in_force_at:
            self.decisions += 1
        self.latest_observed_at, self.latest_in_force_at = tick, in_force_at
        if type(decision) is Chunk:
            self.has_chunks = True
            if decision is not GOES_ON:
                answer = Answer(None, tick, arrives_at, in_force_at)
                self.coming.append(self._planned(decision.actions, answer, self.played_ticks - seen[1] if seen else 0))
        elif self.needs_chunks:
            raise InputError(
                f"{self.needs_chunks}= plays chunks, but the policy gave a single action. Return a chunk, "
                "or give queue= if it hands out a chunk one action a call."
            )
        else:
            answer, self.spare = self.spare or Answer(), None
            answer.action, answer.observed_at, answer.waits = decision, tick, None
            answer.arrives_at, answer.in_force_at = arrives_at, in_force_at
            answer.last_tick = in_force_at + self.period_ticks - 1
            self.coming.append(answer)

    def step(self) -> Any:
        """The action that drives the step to the next tick."""
        tick = self.tick = self.tick + 1
        answer, coming = self.in_force, self.coming
        while coming and coming[0].in_force_at == tick:
            replaced, answer = answer, coming.popleft()
            self.in_force = answer
            if not self.has_chunks:
                self.spare = replaced
            elif answer.actions is not None or answer.is_expired:
                self.landed += 1
                self.expired += answer.is_expired
        if self.period_ticks > 1 and tick - max(1, answer.in_force_at) >= self.period_ticks:
            self.skipped_ticks += 1
        if answer.actions is None:
            if tick <= answer.last_tick or self.wait_after is None:
                return answer.action
        elif tick <= answer.last_tick:
            self.played_ticks += 1
            self.age_ticks += tick - 1 - answer.planned_at
        return self._action_at(answer, tick)

    def awaited(self, sent_at: int) -> int:
        """Returns how many answers are still in flight when a request is sent."""
        return sum(answer.arrives_at > sent_at for answer in self.coming)

    def timing(self, sent_at: int) -> Timing:
        """Returns what a real client knows when it sends a request, which excludes answers that are still in flight."""
        answers = [self.in_force, *(answer for answer in self.coming if answer.arrives_at <= sent_at)]
        landed = [answer for answer in answers if answer.observed_at >= 0 and answer.in_force_at <= sent_at]
        ends = [*(answer.in_force_at for answer in answers[1:]), answers[-1].end]
        pending = [
            copy_of(self._action_at(answer, tick))
            for answer, end in zip(answers, ends)
            for tick in range(max(answer.in_force_at, self.tick + 1), end)
        ]
        delay = landed[-1].in_force_at - landed[-1].observed_at if landed else None
        return Timing(self.tick, delay, copy_of(self._action_at(self.in_force, self.tick)), pending)

    def actions_up_to(self, last_tick: int) -> list[Any]:
        """Returns the actions of the coming ticks if no further answer arrived, including waiting actions."""
        answers = [self.in_force, *self.coming]
        ends = [*(answer.in_force_at for answer in self.coming), last_tick + 1]
        return [
            self._action_at(answer, tick)
            for answer, end in zip(answers, ends)
            for tick in range(max(answer.in_force_at, self.tick + 1), min(end, last_tick + 1))
        ]

    def counts(self) -> dict[str, Any]:
        """Returns the client's counts, under the names that the engine uses."""
        counts: dict[str, Any] = {"ticks": self.tick, "decisions": self.decisions}
        if self.has_chunks:
            use = (self.played_ticks, self.age_ticks, self.landed, self.expired)
            counts["chunks"] = dict(zip(("playedTicks", "ageTicks", "landed", "expired"), use))
        return {**counts, "skippedTicks": self.skipped_ticks} if self.period_ticks > 1 else counts

    def _action_at(self, answer: Answer, tick: int) -> Any:
        actions = answer.actions
        if tick <= answer.last_tick:
            return answer.action if actions is None else actions[tick - answer.first_tick]
        if answer.waits is None:
            answer.waits = [answer.action if actions is None else actions[len(actions) - 1]]
        if self.wait_after is None:
            return answer.waits[0]
        # A function may give another action on each tick. The other rules give the same one.
        waited = tick - max(answer.last_tick, answer.in_force_at - 1) if callable(self.rules.on_skip) else 1
        while len(answer.waits) <= waited:
            answer.waits.append(self.wait_after(answer.waits[-1]))
        return answer.waits[waited]

    def _ticks_played_before(self, answer: Answer) -> int:
        """Counts the ticks from now until this answer takes effect on which an earlier chunk supplies the action."""
        answers = [self.in_force, *self.coming, answer]
        return sum(
            max(0, min(one.last_tick + 1, after.in_force_at) - max(one.in_force_at, self.tick + 1))
            for one, after in zip(answers, answers[1:])
            if one.actions is not None
        )

    def _planned(self, given: list[Any], answer: Answer, played_since: int) -> Answer:
        rules, lands_at = self.rules, answer.in_force_at
        if rules.chunk_refusal:
            raise InputError(rules.chunk_refusal, "needs-waiting-rule")
        actions: Sequence[Any] = given[: rules.execute]
        if self.period_ticks > 1:
            actions = [action for action in actions for _ in range(self.period_ticks)]
        align, skipped = rules.align if rules.execute is None else "start", 0
        if self.forecast_at is not None and rules.execute is None:
            skipped = lands_at - self.forecast_at - 1
        elif align == "elapsed":
            skipped = lands_at - answer.observed_at - 1
        elif align == "played":
            skipped = played_since + self._ticks_played_before(answer)
            if skipped >= len(actions):
                # LeRobot rejects an expired chunk and keeps its queue, so this client does too.
                previous = self.coming[-1] if self.coming else self.in_force
                for key in ("action", "actions", "first_tick", "last_tick", "planned_at"):
                    setattr(answer, key, getattr(previous, key))
                if callable(rules.on_skip):
                    self._go_on_waiting(answer, previous)
                answer.is_expired = True
                return answer
        fresh = Span(actions, lands_at - skipped)
        earlier = [span for span in self.earlier if span.end > lands_at]
        if rules.blend is not None:
            actions = blended(earlier[0], fresh, lands_at, rules.blend, self.idle) if earlier else actions
            self.earlier = [Span(actions, fresh.first_tick)]
        elif rules.ensemble is not None:
            self.earlier = [*earlier, fresh]
            actions = Ensemble(self.earlier, lands_at, rules.ensemble, self.idle)
        answer.actions, answer.first_tick, answer.planned_at = actions, fresh.first_tick, answer.observed_at
        answer.last_tick = fresh.first_tick + len(actions) - 1
        answer.is_expired = answer.last_tick < lands_at
        return answer

    def _go_on_waiting(self, answer: Answer, previous: Answer) -> None:
        """A rejected chunk must not restart a waiting rule that changes from tick to tick."""
        if previous.last_tick < answer.in_force_at - 1 >= previous.in_force_at:
            answer.waits = [self._action_at(previous, answer.in_force_at - 1)]
