"""The two ways to play several episodes at once: one environment for each, or one vector environment for all."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from typing import Any, Union

from tickgap.channel import InputError, beat
from tickgap.foresight import Foresight, Outlook, look_ahead
from tickgap.interfaces import checked_reset, checked_step
from tickgap.lane import Lane
from tickgap.randomness import Stream
from tickgap.scene import Episode, Scene
from tickgap.spaces import is_outside
from tickgap.stacking import on_host, rows_of, stacked

# Lower than the emulator's limit, which Python would take hours to reach in an endless episode.
MAX_TICKS = 1_000_000
ENDLESS = (
    f"The episode has not ended after {MAX_TICKS:,} ticks. A late policy may never reach a goal, "
    "so say where to cut it off with --max-ticks."
)


class Singles:
    """One environment for each episode. Each runs to its next request, so a batched policy answers all in one call."""

    def __init__(self, scenes: Sequence[Scene], lanes: list[Lane], can_repeat: bool) -> None:
        self.episodes = [Episode(scene, lane.seed, lane.tally, can_repeat) for scene, lane in zip(scenes, lanes)]

    def observation(self, lane: Lane) -> Any:
        """Returns the environment's own observation object. Copy it before a policy gets it."""
        return self.episodes[lane.place].observation

    def observations(self, lanes: list[Lane]) -> Any:
        return stacked([self.episodes[lane.place].observation for lane in lanes])

    def earned(self, lane: Lane) -> float:
        return lane.tally.total_reward

    def advance(self, answered: list[Lane]) -> list[Lane]:
        """Steps on, and returns the lanes that need a decision. The list is empty once all episodes have ended."""
        due = []
        for lane in answered:
            episode, client = self.episodes[lane.place], lane.client
            try:
                while client.tick < lane.observed_at:
                    if episode.step(client.step()):
                        break
                    if lane.hook:
                        lane.hook(episode.observation)
                    if client.tick == MAX_TICKS:
                        raise InputError(ENDLESS)
                else:
                    due.append(lane)
            except InputError as error:
                raise InputError(f"in seed {lane.seed}, {error}") if len(self.episodes) > 1 else error from None
        return due


def _infos_of(info: Mapping[Any, Any], count: int) -> list[dict[Any, Any]]:
    """Splits a vector `info` by lane.

    Gymnasium marks under `_KEY` which lanes have a key, and shared values are dropped.
    """
    infos: list[dict[Any, Any]] = [{} for _ in range(count)]
    for key, values in info.items():
        if isinstance(values, Mapping):
            column = _infos_of(values, count)
        elif getattr(values, "shape", ())[:1] == (count,) and not (str(key)[0] == "_" and str(key)[1:] in info):
            column = values if len(values.shape) > 1 else values.tolist()
        else:
            continue
        for own, value, is_present in zip(infos, column, info.get(f"_{key}", [True] * count)):
            if is_present:
                own[key] = value
    return infos


class Vector:
    """One vector environment.

    Only each lane's first episode counts, and finished or unused lanes play the idle action.
    """

    def __init__(self, scene: Scene, lanes: list[Lane], can_repeat: bool) -> None:
        import numpy as np

        assert scene.lanes
        self.scene, self.count, self.lanes, self.live, self.tick = scene, scene.lanes, lanes, lanes, 0
        self.is_live = np.arange(self.count) < len(lanes)
        self.totals = np.zeros(self.count)
        self.actions = [scene.idle] * self.count
        mode = getattr(scene.env, "metadata", {}).get("autoreset_mode")
        self.needs_resets = getattr(mode, "value", mode) == "Disabled"
        self.stream = Stream(lanes[0].seed, "scene", can_repeat)
        self.stream.enter()
        self.stack = scene.begin_block(lanes[0].seed)

    def observation(self, lane: Lane) -> Any:
        return rows_of(self.stack, lane.place)

    def observations(self, lanes: list[Lane]) -> Any:
        import numpy as np

        return rows_of(self.stack, np.array([lane.place for lane in lanes]))

    def earned(self, lane: Lane) -> float:
        return float(self.totals[lane.place])

    def advance(self, answered: list[Lane]) -> list[Lane]:
        while True:
            tick = self.tick
            due = [lane for lane in self.live if lane.observed_at == tick]
            if due or not self.live:
                return due
            self._step()

    def _step(self) -> None:
        import numpy as np

        beat()
        scene, actions = self.scene, self.actions
        for lane in self.live:
            actions[lane.place] = lane.client.step()
        for lane in self.live if scene.strays else ():
            lane.tally.outside_ticks += is_outside(scene.space, actions[lane.place])
        self.stream.enter()
        self.stack, *flags, info = checked_step(scene.step(self._on_device(stacked(actions))))
        rewards, terminated, truncated = (on_host(each).reshape(self.count) for each in flags)
        rewards = np.where(self.is_live, rewards, 0)
        if not np.isfinite(rewards).all():
            raise InputError(f"The scene's reward must be a finite number, but it was {rewards.sum()}.")
        self.totals += rewards
        self.tick += 1
        is_over = np.logical_or(terminated, truncated)
        if info:
            infos = _infos_of(info, self.count)
            for lane in self.live:
                # Where a lane is reset within the step that ends it, the rest is the next episode's.
                own = infos[lane.place]
                lane.tally.add(0.0, own.get("final_info", own) if is_over[lane.place] else own)
        if self.needs_resets and is_over.any():
            self.stack = checked_reset(scene.reset(options={"reset_mask": is_over}))
        self._end(np.flatnonzero(self.is_live & (is_over | (self.tick == scene.max_ticks))).tolist())
        if self.live and self.tick == MAX_TICKS:
            raise InputError(ENDLESS)
        for lane in self.live if self.lanes[0].hook else ():
            assert lane.hook
            lane.hook(self.observation(lane))

    def _end(self, places: list[int]) -> None:
        for place in places:
            self.lanes[place].tally.total_reward = float(self.totals[place])
            self.is_live[place], self.actions[place] = False, self.scene.idle
        if places:
            ended = set(places)
            self.live = [lane for lane in self.live if lane.place not in ended]

    def _on_device(self, actions: Any) -> Any:
        """Converts actions to tensors on the simulator's device, if it returns tensors."""
        seen = self.stack
        while isinstance(seen, Mapping):
            seen = next(iter(seen.values()))
        if not hasattr(seen, "detach"):
            return actions
        if isinstance(actions, Mapping):
            return {key: self._on_device(part) for key, part in actions.items()}
        import torch

        return torch.as_tensor(actions, device=seen.device)


class Foreseen:
    """Wraps a world so that lanes which need a decision see their forecast observation."""

    def __init__(self, world: Singles | Vector, foresight: Foresight) -> None:
        self.world, self.foresight, self.earned = world, foresight, world.earned

    def watch(self, lane: Lane) -> None:
        """Starts forecasting for a lane. Call it after the lane's `observe` hook is set."""
        lane.outlook = Outlook(self.foresight, lane.hook)
        lane.outlook.begin(self.world.observation(lane), 0)
        lane.hook = lane.hook and lane.outlook.observe

    def observation(self, lane: Lane) -> Any:
        return lane.outlook.observation()

    def observations(self, lanes: list[Lane]) -> Any:
        return stacked([lane.outlook.observation() for lane in lanes])

    def advance(self, answered: list[Lane]) -> list[Lane]:
        due, plans = self.world.advance(answered), []
        for lane in due:
            lane.outlook.begin(self.world.observation(lane), lane.observed_at)
            lane.client.forecast_at = self.foresight.tick_for(lane.sent_at, lane.observed_at)
            plans.append(lane.client.actions_up_to(lane.client.forecast_at))
        look_ahead(self.foresight.forecaster, [lane.outlook for lane in due], plans)
        return due


World = Union[Singles, Vector, Foreseen]
