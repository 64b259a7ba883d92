"""Plays one episode of a simulator on the wall clock, through the controller's own client."""

from __future__ import annotations

import time
from collections import deque
from collections.abc import Mapping
from itertools import cycle
from typing import Any

from tickgap.adapter import Loaded
from tickgap.channel import InputError, beat, describe
from tickgap.client import Rules
from tickgap.clocked import ClockedClient, Limits, NoAnswerError
from tickgap.foresight import Foresight
from tickgap.online import Pacing
from tickgap.randomness import GENERATORS, Stream
from tickgap.records import MOST_RECORDED_TICKS
from tickgap.scene import Episode, Scene
from tickgap.spaces import copy_of
from tickgap.tally import Tally

PROBED_TICKS = 20


class _Rehearsal(ClockedClient):
    """A client for `live` that issues no warnings, since the result reports the same problems."""

    def _warn(self, topic: str, message: str) -> None:
        pass

    def warm_up(self, observation: Any) -> None:
        """Calls the policy once before timing starts, since a model's first call is often many times slower."""
        self.step(observation)
        call: Any = self._online.pending[0]
        deadline_s = time.monotonic() + self._limits.patience_s
        while call.outcome is None and time.monotonic() < deadline_s:
            beat()
            time.sleep(0.001)
        if call.outcome is None:
            raise NoAnswerError
        if call.outcome[2]:
            raise call.outcome[2]


def _start(scene: Scene, seed: int, tally: Tally) -> Episode:
    """Threads cannot share a global generator, so the scene keeps those that its steps use and the policy the rest."""
    trial = Episode(scene, seed, Tally())
    before = [(generator, generator.get_state()) for generator in GENERATORS]
    any(trial.step(scene.idle) for _ in range(PROBED_TICKS))
    used = [generator for generator, state in before if not generator.is_same(state, generator.get_state())]
    episode = Episode(scene, seed, tally)
    episode.stream.generators = used
    Stream(seed, "policy").take([generator for generator in GENERATORS if generator not in used])
    return episode


def play_on_the_clock(
    scene: Scene,
    loaded: Loaded,
    seed: int,
    settings: Mapping[str, Any],
    rules: Rules,
    pacing: Pacing,
    limits: Limits,
    foresight: Foresight | None,
    imposed: list[int] | None,
) -> dict[str, Any]:
    """Plays one episode in real time, and adds the lag and the observation delay that a robot would have."""
    controller, tally = _Rehearsal(loaded, scene, settings, rules, pacing, limits, foresight), Tally(scene.counts)
    try:
        controller.warm_up(Episode(scene, seed, Tally()).observation)
        episode = _start(scene, seed, tally)
        controller.reset(seed)
        controller._imposed = cycle(imposed) if imposed else None
        assert controller._recording
        on_their_way = deque(controller._recording.actions)
        seen = deque([copy_of(episode.observation)], maxlen=pacing.observation_delay + 1)
        started_s = due_s = time.perf_counter()
        while True:
            on_their_way.append(controller.step(seen[0]))
            if episode.step(on_their_way.popleft()):
                break
            if episode.ticks == MOST_RECORDED_TICKS:
                raise InputError(f"The episode has not ended after {episode.ticks:,} ticks. Give --max-ticks.")
            seen.append(copy_of(episode.observation) if pacing.observation_delay else episode.observation)
            # A slow tick delays all later ones, which would otherwise run in a burst to catch up.
            due_s = max(due_s + limits.tick_s, time.perf_counter())
            time.sleep(max(0, due_s - time.perf_counter()))
        return {
            "recording": controller._recorded(tally.counts()),
            "waitedTicks": controller.stats.waited_ticks,
            "lateTicks": controller.stats.late_ticks,
            "tickMs": 1000 * (time.perf_counter() - started_s + limits.tick_s) / episode.ticks,
            "failure": controller._fault and describe(controller._fault),
        }
    except NoAnswerError:
        raise controller._fault or InputError(
            f"The policy gave no answer within {limits.patience_s:g} s. If it is only slow, raise --timeout."
        ) from None
    finally:
        controller.close()
