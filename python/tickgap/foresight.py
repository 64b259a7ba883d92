"""Asks a policy about the state in which its answer will land, as src/forecaster/policy.ts does outside Python."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from typing import TYPE_CHECKING, Any, NamedTuple

from tickgap import Chunk, Timing
from tickgap.channel import InputError
from tickgap.spaces import copy_of

if TYPE_CHECKING:
    from tickgap.forecaster import Forecaster


class Foresight(NamedTuple):
    forecaster: Forecaster
    lead_ticks: int
    """Ticks from sending a request to the forecast state that the policy is asked about."""
    rollout: int | None = None

    def tick_for(self, sent_at: int, observed_at: int) -> int:
        """Returns the tick whose forecast state a request is about."""
        return max(observed_at, sent_at + self.lead_ticks)


class Outlook:
    """One episode's forecast. The policy's hook sees each tick once: as observed if it can be, and else as forecast."""

    def __init__(self, foresight: Foresight, hook: Callable[[Any], Any] | None) -> None:
        self.layout, self.hook = foresight.forecaster.observation, hook
        self.real_tick = self.shown_tick = -1

    def observe(self, observation: Any) -> None:
        self.real_tick += 1
        if self.hook and self.real_tick > self.shown_tick:
            self.shown_tick = self.real_tick
            self.hook(observation)

    def begin(self, observation: Any, tick: int) -> None:
        self.real, self.observed_at, self.tick = observation, tick, tick
        self.state: Any = None
        self.action: Any = None

    def observation(self) -> Any:
        return self.real if self.state is None else self.layout.with_numbers(self.real, self.state)

    def timing(self, real: Timing) -> Timing:
        action = real.action if self.state is None else copy_of(self.action)
        return Timing(self.tick, 1, action, real.pending[self.tick - self.observed_at :])


def look_ahead(forecaster: Forecaster, outlooks: Sequence[Outlook], plans: Sequence[Sequence[Any]]) -> None:
    """Rolls each outlook forward under its planned actions. Plans of equal length are computed as one batch."""
    for length in {len(plan) for plan in plans} - {0}:
        own, planned = zip(*(pair for pair in zip(outlooks, plans) if len(pair[1]) == length))
        rolled = forecaster.roll(forecaster.states_of([outlook.observation() for outlook in own]), planned)
        for row, (outlook, plan) in enumerate(zip(own, planned)):
            for ahead in range(max(0, outlook.shown_tick - outlook.tick), length) if outlook.hook else ():
                outlook.shown_tick, outlook.state = outlook.tick + ahead + 1, rolled[ahead][row]
                outlook.hook(outlook.observation())
            outlook.tick, outlook.state, outlook.action = outlook.tick + length, rolled[-1][row], plan[-1]


HOOK_REFUSAL = "rollout= does not go with a policy that has an observe hook or a history of frames."


def single(decision: Any) -> Any:
    if type(decision) is Chunk:
        raise InputError("rollout= is for a policy that gives single actions, but this one gave a chunk.")
    return decision


def roll_out(
    foresight: Foresight, outlooks: Sequence[Outlook], ask: Callable[[], list[Any]], period_ticks: int
) -> list[Any]:
    """Returns the decisions of `ask`. With a rollout, alternates `ask` and the forecaster, and returns chunks."""
    if foresight.rollout is None:
        return ask()
    if outlooks[0].hook:
        raise InputError(HOOK_REFUSAL)
    rounds = [list(map(single, ask()))]
    while len(rounds) < foresight.rollout:
        look_ahead(foresight.forecaster, outlooks, [[action] * period_ticks for action in rounds[-1]])
        rounds.append(list(map(single, ask())))
    return [Chunk(actions) for actions in zip(*rounds)]
