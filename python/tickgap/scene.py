"""A Gymnasium environment as a scene."""

from __future__ import annotations

import json
from collections.abc import Callable, Sequence
from copy import copy
from functools import partial
from inspect import Parameter, signature
from numbers import Integral
from typing import Any

from tickgap.actions import Actuated
from tickgap.adapter import has_parameter
from tickgap.channel import InputError, beat
from tickgap.interfaces import checked_reset, checked_step, layers_of, refuse_other_interfaces, with_raw_rewards
from tickgap.objects import Objects, is_object
from tickgap.randomness import Stream
from tickgap.spaces import (
    copy_of,
    is_continuous,
    is_kind,
    is_outside,
    near_zero,
)
from tickgap.tally import Tally
from tickgap.user_files import UserFile
from tickgap.words import Words

DECLARED = ("TICK", "IDLE", "LAG", "PERIOD", "ON_SKIP")
OWN_WAITING = "object:ON_SKIP"
MAX_NAMED_ACTIONS = 1000
PICTURES = "rgb_array"


def _make_registered(name: str, **keywords: Any) -> Any:
    import gymnasium

    try:
        return gymnasium.make(name.removeprefix("gym:"), **keywords)
    except gymnasium.error.Error as error:
        raise InputError(f"{name}: {error}") from None


class Scene(Actuated):
    def __init__(
        self,
        name: str,
        objects: Objects,
        max_ticks: int | None = None,
        counts: Sequence[str] = (),
        renders: bool = False,
    ) -> None:
        """`counts` are the names that the metric needs."""
        self.name, self.objects, self.counts = name, objects, counts
        self.declared: dict[str, Any] = {}
        self.file = None if name.startswith("gym:") or is_object(name) else UserFile(name)
        if self.file is None:
            self.make_env = objects.get(name) if is_object(name) else partial(_make_registered, name)
        elif self.file.function("make_env"):
            self.make_env, stated = self.file.module.make_env, vars(self.file.module)
            self.declared = {key.lower(): stated[key] for key in DECLARED if key in stated}
            if callable(self.declared.get("on_skip")):
                self.declared["on_skip"] = OWN_WAITING
            if "idle" in self.declared:
                self.declared["idle"] = json.dumps(stated["IDLE"], default=lambda part: getattr(part, "tolist", str)())
        else:
            raise InputError(f"{name} must define make_env(), which returns a Gymnasium environment.")
        self.words = Words(self.file.module if self.file else self.make_env)
        self.takes_render_mode = has_parameter(self.make_env, "render_mode")
        self.takes_seed = has_parameter(self.make_env, "seed")
        needs_seed = self.takes_seed and signature(self.make_env).parameters["seed"].default is Parameter.empty
        self.keywords = {"seed": 0} if needs_seed else {}
        self._make(renders and (self.takes_render_mode or name.startswith("gym:")))
        # A wrapper may present a vector simulator with one environment as a single environment.
        lanes = self.attribute("num_envs")
        self.lanes = int(lanes) if lanes and (lanes > 1 or is_kind(self.env, "VectorEnv")) else None
        super().__init__(self._space("action_space"), self._space("observation_space"))
        if renders:
            self._note_stray()
        own_limit: Any = None if self.has_wrapper("TimeLimit") else self.attribute("_max_episode_steps")
        has_own_limit = max_ticks is None and isinstance(own_limit, Integral) and int(own_limit) > 0
        self.max_ticks = int(own_limit) if has_own_limit else max_ticks
        # Releases before format version 3 ignored both of these.
        self.is_corrected = has_own_limit or self.has_wrapper("NormalizeReward")
        # At the present request: how many of the policy's answers are still on their way.
        self.awaited: Callable[[], int] = int

    def _make(self, renders: bool) -> None:
        wrap = self.file.among_siblings if self.file else lambda function: function
        self.env = wrap(self.make_env)(**self.keywords, **({"render_mode": PICTURES} if renders else {}))
        refuse_other_interfaces(self.name, self.env)
        self.reset, self.step = wrap(self.env.reset), wrap(with_raw_rewards(self.env))

    def begin_block(self, seed: int) -> Any:
        """Resets a vector environment. One that takes its seed only as it is made, as EnvPool's do, is made anew."""
        if not self.takes_seed:
            return checked_reset(self.reset(seed=seed))
        self.close()
        self.keywords = {"seed": seed}
        self._make(renders=False)
        return checked_reset(self.reset())

    def close(self) -> None:
        if hasattr(self.env, "close"):
            self.env.close()

    def _space(self, name: str) -> Any:
        single = self.attribute(f"single_{name}") if self.lanes else None
        return getattr(self.env, name, None) if single is None else single

    def has_wrapper(self, kind: str) -> bool:
        return any(is_kind(layer, kind) for layer in layers_of(self.env))

    def attribute(self, name: str) -> Any:
        """Returns an attribute from the outermost wrapper that has it, or None."""
        return next((getattr(layer, name) for layer in layers_of(self.env) if hasattr(layer, name)), None)

    def copy(self) -> Scene:
        """Returns a copy of this scene with a new environment."""
        other = copy(self)
        other._make(renders=False)
        if getattr(other.env, "unwrapped", other.env) is getattr(self.env, "unwrapped", self.env):
            raise InputError(f"{self.name}: a batch needs a new environment from each call of make_env, or --batch 1.")
        return other

    def describe(self) -> dict[str, Any]:
        """The named actions, and what helps the user to choose a tick and an idle action."""
        inner = getattr(self.env, "unwrapped", self.env)
        seconds = getattr(inner, "dt", None) or getattr(inner, "tau", None)
        actions = None
        if is_kind(self.space, "Discrete") and self.space.n <= MAX_NAMED_ACTIONS:
            numbers = range(self.space.start, self.space.start + self.space.n)
            meanings = inner.get_action_meanings() if hasattr(inner, "get_action_meanings") else []
            meanings = list(map(str, self.words.action_names or meanings))
            # A wrapper may have changed the actions.
            names = meanings if len(set(meanings)) == len(numbers) else numbers
            actions = [{"name": str(names[index]), "action": number} for index, number in enumerate(numbers)]
        renders = (
            self.takes_render_mode
            or getattr(self.env, "render_mode", None) == PICTURES
            or PICTURES in getattr(self.env, "metadata", {}).get("render_modes", [])
        )
        return {
            "declared": {
                key: part if isinstance(part, (int, float, str)) else [] for key, part in self.declared.items()
            },
            "said": self.words.describe(),
            "identity": getattr(getattr(inner, "spec", None), "id", None) or type(inner).__name__,
            "space": str(self.space),
            "isContinuous": is_continuous(self.space),
            "hasContinuousParts": is_continuous(self.space, any),
            "isCorrected": self.is_corrected,
            "lanes": self.lanes,
            "renders": renders and not self.lanes,
            "example": near_zero(self.space),
            "actions": actions,
            "stepMs": 1000 * seconds if isinstance(seconds, float) else None,
            "framesPerSecond": getattr(self.env, "metadata", {}).get("render_fps"),
        }

    def picture(self) -> Any:
        import numpy as np

        if getattr(self.env, "render_mode", None) != PICTURES:
            getattr(self.env, "unwrapped", self.env).render_mode = PICTURES
        picture = np.asarray(self.env.render())
        if picture.dtype != np.uint8 or picture.ndim not in (2, 3):
            raise InputError(f"render() must give an array of uint8, but gave {picture.dtype} {picture.shape}.")
        return picture

    def waiting_function(self, source: str) -> Callable[[Any], Any]:
        function = self.file.function("ON_SKIP") if self.file and source == OWN_WAITING else self.objects.get(source)
        assert function
        return lambda last: self.read_action(function(copy_of(last)), "The waiting rule's action")


class Episode:
    """One episode of a single environment."""

    def __init__(self, scene: Scene, seed: int, tally: Tally, can_repeat: bool = False) -> None:
        self.scene, self.tally, self.ticks = scene, tally, 0
        self.stream = Stream(seed, "scene", can_repeat)
        self.stream.enter()
        self.observation = checked_reset(scene.reset(seed=seed))

    def step(self, action: Any) -> bool:
        """Steps the environment. Returns True if the episode has ended."""
        beat()
        scene = self.scene
        if scene.strays and is_outside(scene.space, action):
            self.tally.outside_ticks += 1
        if Stream.running is not self.stream:
            self.stream.enter()
        self.observation, reward, terminated, truncated, info = checked_step(scene.step(copy_of(action)))
        self.tally.add(reward, info)
        self.ticks += 1
        return bool(terminated or truncated or self.ticks == scene.max_ticks)
