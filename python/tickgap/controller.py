"""The deployment that the emulator scores, for a user's own control loop. It needs NumPy, and no Node."""

from __future__ import annotations

import json
import math
import os
import re
import time
import warnings
from collections.abc import Callable
from pathlib import Path
from typing import TYPE_CHECKING, Any, Literal

from tickgap.actions import Actuated
from tickgap.adapter import Context
from tickgap.channel import InputError
from tickgap.client import Rules
from tickgap.clocked import ClockedClient, Limits
from tickgap.forecaster import Forecaster
from tickgap.foresight import Foresight
from tickgap.models import CLIENT_SETTINGS, Policy, load, open_source
from tickgap.online import Pacing
from tickgap.plain_spaces import space_like
from tickgap.records import RequestLog
from tickgap.spaces import copy_of, is_continuous

if TYPE_CHECKING:
    from tickgap.arguments import Latencies

SECONDS = {"us": 1e-6, "µs": 1e-6, "ms": 1e-3, "s": 1.0}
MOST = 10_000
RANGES = {"every": (1, MOST), "execute": (1, MOST), "queue": (1, MOST), "hold": (0, MOST), "stale": (0, MOST)}
RIVALS = [*(("execute", other) for other in ("every", "blend", "ensemble", "align")), ("blend", "ensemble")]
RIVALS += [("forecast", "memory"), ("rollout", "hold"), ("rollout", "stale")]
NO_WAITING_RULE = (
    "The policy answers in chunks, so give on_skip, which says what the robot plays when no action is due: "
    '"repeat" for position targets and torques, "idle" for velocities, or "keep:-1" to stand still and keep a grip.'
)


def _seconds(name: str, text: Any) -> float:
    found = re.fullmatch(r"\s*(\d*\.?\d+(?:e[+-]?\d+)?)\s*([uµm]?s|hz)\s*", str(text).lower())
    if not found or not 0 < float(found[1]) < math.inf:
        raise InputError(f'{name} is a time above 0 with its unit, such as "20ms" or "50Hz", but found {text!r}.')
    return 1 / float(found[1]) if found[2] == "hz" else float(found[1]) * SECONDS[found[2]]


def _whole(name: str, value: Any, least: int, most: int = 1000) -> int:
    if not hasattr(value, "__index__") or not least <= value <= most:
        raise InputError(f"{name} is a whole number from {least} to {most:,}, but found {value!r}.")
    return int(value)


def _check(settings: dict[str, Any], inflight: int) -> None:
    for name, (least, most) in {**RANGES, "memory": (0, 100), "rollout": (1, 1000), "ahead": (1, 1000)}.items():
        _whole(name, settings.get(name, least), least, most)
    if not (0 <= settings.get("blend", 0) <= 1 and -10 <= settings.get("ensemble", 0) <= 10):
        raise InputError("blend is a weight from 0 to 1, and ensemble a decay from -10 to 10.")
    for one, other in RIVALS:
        if one in settings and other in settings:
            raise InputError(f"The policy has {one}= and {other}=, which do not go together. Choose one.")
    for name in settings.keys() & {"every", "execute", "forecast"} if inflight > 1 else ():
        raise InputError(f"{name}= waits for each answer, so it does not go with inflight={inflight}.")


def _foresight(settings: dict[str, Any], pacing: Pacing, limits: Limits) -> Foresight | None:
    path = settings.get("forecast")
    if path is None:
        for name in settings.keys() & {"rollout", "ahead"}:
            raise InputError(f"{name}= needs a forecaster. Give forecast=FILE too.")
        return None
    try:
        forecaster = Forecaster(Path(path).read_bytes(), path)
    except OSError as error:
        raise InputError(f"Cannot read {path}: {(error.strerror or str(error)).lower()}.") from None
    if not math.isclose(forecaster.tick_ms, 1000 * limits.tick_s, rel_tol=2e-3):
        raise InputError(
            f"{path} learnt steps of {forecaster.tick_ms:g} ms, but the tick is {1000 * limits.tick_s:g} ms."
        )
    return Foresight(
        forecaster, settings.get("ahead", forecaster.delay_ticks) - pacing.observation_delay, settings.get("rollout")
    )


class Controller(ClockedClient):
    """Plays a policy in your control loop exactly as tickgap scores it.

        controller = tickgap.Controller(policy, tick="20ms", idle=[0] * 7, on_skip="keep:-1")
        while running:
            robot.send(controller.step(robot.observe()))
            wait_for_the_next_tick()
        controller.close()

    The policy runs on another thread. While a call is slow, raises or gives NaN, `step` plays the waiting rule, and
    after `patience` with no usable answer it raises `NoAnswerError`.

    `lag` and `observation_delay` are delays that the robot has already. The controller allows for them, and adds none.
    With `inflight` above 1 or a `timeout`, calls of a plain function can overlap. `record` names a file to which each
    request is appended, which serves as a latency log. The two spaces are needed only where the policy needs them.
    """

    def __init__(
        self,
        policy: Any,
        *,
        tick: str,
        idle: Any,
        on_skip: str | Callable[[Any], Any] | None = None,
        period: str | None = None,
        lag: int = 1,
        observation_delay: int | str = 0,
        chunk_align: Literal["played", "elapsed", "start"] = "played",
        inflight: int = 1,
        overtake: bool = False,
        pad: str | None = None,
        timeout: str | None = None,
        patience: str = "2s",
        record: str | os.PathLike[str] | None = None,
        action_space: Any = None,
        observation_space: Any = None,
        clock: Callable[[], float] = time.perf_counter,
    ) -> None:
        limits = Limits(
            _seconds("tick", tick),
            _seconds("patience", patience),
            0 if pad is None else _seconds("pad", pad),
            None if timeout is None else _seconds("timeout", timeout),
        )
        source = open_source(policy if isinstance(policy, Policy) else Policy(policy))
        given = {**source.policy.settings(), **(policy.settings() if isinstance(policy, Policy) else {})}
        space = getattr(source.policy.model, "action_space", None) if action_space is None else action_space
        robot = Actuated(space_like(idle) if space is None else space, observation_space)
        robot.idle = robot.read_action(idle, "The idle action")
        periods = 1 if period in (None, "tick") else _seconds("period", period) / limits.tick_s
        robot.period_ticks = round(periods)
        if abs(periods - robot.period_ticks) > 2e-3 * periods:
            raise InputError(f"period must be a whole multiple of the tick of {tick}, but is {period}.")

        has_client = any(name in given for name in CLIENT_SETTINGS)
        context = Context("The policy", robot, bool(given.get("memory")), has_client, given.get("normalize"))
        loaded = load(source, context)
        for warning in context.warnings:
            warnings.warn(warning, RuntimeWarning, stacklevel=2)
        # If the user gives any client setting, none of the policy's default client settings apply.
        own = {name: value for name, value in loaded.settings.items() if not (has_client and name in CLIENT_SETTINGS)}
        settings = {**own, **given}
        _check(settings, _whole("inflight", inflight, 1))
        if settings.get("memory") and space is None and not robot.is_float_box:
            raise InputError("memory= encodes each action by its space, so give the controller the action_space.")
        if settings.get("align", chunk_align) not in ("played", "elapsed", "start"):
            raise InputError(
                f"A chunk aligns as played, elapsed or start, but found {settings.get('align', chunk_align)!r}."
            )

        def waiting(last: Any) -> Any:
            assert callable(on_skip)
            return robot.read_action(on_skip(copy_of(last)), "The waiting rule's action")

        rules = Rules(
            waiting if callable(on_skip) else (on_skip or "repeat").strip(),
            settings.get("align", chunk_align),
            settings.get("execute"),
            settings.get("blend"),
            settings.get("ensemble"),
            period_ticks=robot.period_ticks,
            chunk_refusal=NO_WAITING_RULE
            if on_skip is None and is_continuous(robot.space, any) and "rollout" not in settings
            else None,
        )
        if isinstance(observation_delay, str):
            observation_delay = limits.ticks(_seconds("observation_delay", observation_delay))
        pacing = Pacing(
            settings.get("every", 0),
            inflight,
            bool(overtake) and inflight > 1,
            _whole("lag", lag, 1),
            _whole("observation_delay", observation_delay, 0),
        )
        log = None if record is None else RequestLog(record)
        super().__init__(
            loaded, robot, settings, rules, pacing, limits, _foresight(settings, pacing, limits), log, clock
        )

    def __enter__(self) -> Controller:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    @property
    def latencies(self) -> Latencies:
        """Returns the latencies of the latest 100,000 successful calls, as a schedule. `record` logs failures too."""
        from tickgap.arguments import Latencies

        return Latencies([1000 * latency_s for latency_s in self._latencies_s], "ms")

    def save_episode(self, path: str | os.PathLike[str], total_reward: float) -> None:
        """Appends the episode that has just ended in a simulator to a file, for `tickgap fidelity`."""
        line = json.dumps(self._recorded({"return": total_reward}))
        with open(path, "a") as file:
            file.write(f"{line}\n")
