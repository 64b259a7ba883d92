"""A Gymnasium environment as a scene. It holds no rule of timing: blocks.ts says what each tick does."""

from __future__ import annotations

import json
import struct
from base64 import b64decode
from collections import deque
from collections.abc import Callable, Iterator, Sequence
from copy import copy
from functools import partial
from numbers import Integral
from typing import Any

from tickgap import Chunk
from tickgap.adapter import has_parameter
from tickgap.channel import InputError, beat
from tickgap.interfaces import OLD_GYM_ADVICE, layers_of, refuse_other_interfaces, with_raw_rewards
from tickgap.objects import Objects, is_object
from tickgap.randomness import Stream
from tickgap.spaces import OutsideSpace, action_reader, copy_of, is_continuous, is_kind, is_outside, near_zero
from tickgap.tally import Fingerprint, Tally
from tickgap.user_files import UserFile
from tickgap.words import Words

DECLARED = ("TICK", "IDLE", "LAG", "PERIOD", "ON_SKIP")
MAX_NAMED_ACTIONS = 1000
PICTURES = "rgb_array"
POLICY_ACTION = "The policy's action"
CHUNK_ADVICE = (
    "If these are actions for successive ticks, return tickgap.Chunk(actions), or in TypeScript chunk(actions)."
)


def _make_registered(name: str, **keywords: Any) -> Any:
    import gymnasium

    try:
        return gymnasium.make(name.removeprefix("gym:"), **keywords)
    except gymnasium.error.Error as error:
        raise InputError(f"{name}: {error}") from None


class Scene:
    def __init__(
        self,
        name: str,
        objects: Objects,
        max_ticks: int | None = None,
        counts: Sequence[str] = (),
        renders: bool = False,
    ) -> None:
        """`counts` are the names that the metric needs."""
        self.name, self.counts = name, counts
        self.declared: dict[str, Any] = {}
        self.file = None if name.startswith("gym:") or is_object(name) else UserFile(name)
        if self.file is None:
            self.make_env = objects.get(name) if is_object(name) else partial(_make_registered, name)
        elif self.file.function("make_env"):
            self.make_env, stated = self.file.module.make_env, vars(self.file.module)
            self.declared = {key.lower(): stated[key] for key in DECLARED if key in stated}
            if "idle" in self.declared:
                self.declared["idle"] = json.dumps(stated["IDLE"], default=lambda part: getattr(part, "tolist", str)())
        else:
            raise InputError(f"{name} must define make_env(), which returns a Gymnasium environment.")
        self.words = Words(self.file.module if self.file else self.make_env)
        self.takes_render_mode = has_parameter(self.make_env, "render_mode")
        self._make(renders and (self.takes_render_mode or name.startswith("gym:")))
        self.space = self.env.action_space
        # Steps are checked against the bounds only once this holds something, since most policies never leave them.
        self.strays = [True] if renders else []
        self.reader = action_reader(self.space, self._note_stray)
        own_limit: Any = None if self.has_wrapper("TimeLimit") else self.attribute("_max_episode_steps")
        has_own_limit = max_ticks is None and isinstance(own_limit, Integral) and int(own_limit) > 0
        self.max_ticks = int(own_limit) if has_own_limit else max_ticks
        # Releases before format version 3 took no account of either.
        self.is_corrected = has_own_limit or self.has_wrapper("NormalizeReward")
        self.period_ticks = 1
        self.idle: Any = None
        # At the present request: how many of the policy's answers are still on their way.
        self.awaited = 0

    def _make(self, renders: bool) -> None:
        wrap = self.file.among_siblings if self.file else lambda function: function
        self.env = wrap(self.make_env)(**({"render_mode": PICTURES} if renders else {}))
        refuse_other_interfaces(self.name, self.env)
        self.reset, self.step = wrap(self.env.reset), wrap(with_raw_rewards(self.env))

    def _note_stray(self) -> None:
        self.strays[:] = [True]

    def has_wrapper(self, kind: str) -> bool:
        return any(is_kind(layer, kind) for layer in layers_of(self.env))

    def attribute(self, name: str) -> Any:
        """That of the outermost wrapper that has it, or None."""
        return next((getattr(layer, name) for layer in layers_of(self.env) if hasattr(layer, name)), None)

    def copy(self) -> Scene:
        """With an environment of its own."""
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
        return {
            "declared": {
                key: part if isinstance(part, (int, float, str)) else [] for key, part in self.declared.items()
            },
            "said": self.words.describe(),
            "space": str(self.space),
            "isContinuous": is_continuous(self.space),
            "hasContinuousParts": is_continuous(self.space, any),
            "isCorrected": self.is_corrected,
            "renders": self.takes_render_mode
            or getattr(self.env, "render_mode", None) == PICTURES
            or PICTURES in getattr(self.env, "metadata", {}).get("render_modes", []),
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

    def read_action(self, value: Any, whose: str = POLICY_ACTION) -> Any:
        try:
            return self.reader(value)
        except OutsideSpace as how:
            advice = CHUNK_ADVICE if whose == POLICY_ACTION and self._holds_actions(value) else how
            raise InputError(f"{whose} {value!r:.200} is outside the action space {self.space}. {advice}") from None

    def _holds_actions(self, value: Any) -> bool:
        """Whether its first item is an action."""
        shape = getattr(value, "shape", None)
        if shape and len(shape) > 1 and tuple(shape[1:]) == getattr(self.space, "shape", None):
            return bool(shape[0] > 1)
        try:
            self.reader(value[0])
            return not isinstance(value, str) and len(value) > 1
        except (OutsideSpace, LookupError, TypeError):
            return False

    def read_decision(self, value: Any) -> Any:
        return Chunk(map(self.read_action, value.actions)) if isinstance(value, Chunk) else self.read_action(value)

    def read_decisions(self, values: Any) -> list[Any]:
        """An array of actions that are all within a Box is checked at once."""
        space = self.space
        is_block = type(values).__name__ == "ndarray" and values.dtype.kind == "f" and is_continuous(space)
        if is_block and values.shape[1:] == space.shape:
            cast = values.astype(space.dtype, copy=False)
            if ((cast >= space.low) & (cast <= space.high)).all():
                return list(values.copy())
        return [self.read_decision(value) for value in values]


class Episode:
    def __init__(self, scene: Scene, seed: int, fingerprint: bool, can_repeat: bool = False) -> None:
        self.scene = scene
        self.stream = Stream(seed, "scene", can_repeat)
        self.stream.enter()
        first = scene.reset(seed=seed)
        if not (isinstance(first, tuple) and len(first) == 2):
            raise InputError(f"The scene's reset must return (observation, info), as in Gymnasium. {OLD_GYM_ADVICE}")
        self.observation = first[0]
        self.done = False
        self.ticks = 0
        self.tally = Tally(scene.counts)
        self.fingerprint = Fingerprint() if fingerprint else None
        self.pending: deque[Any] = deque()
        self.in_force = scene.idle
        self.hooks: list[Callable[[Any], None]] = []
        # The observations before the first request, which a hook is shown once its player has started.
        self.unseen: list[Any] | None = []

    def note_observation(self) -> Any:
        """The scene's own object, which a policy must not get."""
        if self.fingerprint:
            self.fingerprint.add(self.observation)
        return self.observation

    def observe(self) -> Any:
        return copy_of(self.note_observation())

    def step(self, action: Any) -> None:
        beat()
        scene = self.scene
        if scene.strays and is_outside(scene.space, action):
            self.tally.outside_ticks += 1
        if Stream.running is not self.stream:
            self.stream.enter()
        stepped = scene.step(copy_of(action))
        if not (isinstance(stepped, tuple) and len(stepped) == 5):
            raise InputError(
                f"The scene's step must return (observation, reward, terminated, truncated, info). {OLD_GYM_ADVICE}"
            )
        self.observation, reward, terminated, truncated, info = stepped
        self.tally.add(reward, info)
        self.ticks += 1
        if terminated or truncated or self.ticks == scene.max_ticks:
            self.done = True
        elif self.hooks:
            for hook in self.hooks:
                hook(copy_of(self.observation))

    def follow(self, block: str) -> Iterator[bool]:
        """Plays a block of three numbers for each tick. Wherever it stops, it needs one more action in `pending`."""
        idle, step = self.scene.idle, self.step
        for asks, landing, plays in struct.iter_unpack("3i", b64decode(block)):
            while asks:
                asks -= 1
                yield True
            while landing:
                landing -= 1
                self.in_force = self.pending.popleft()
            step(self.in_force if plays else idle)
            if self.done:
                return

    def progress(self) -> dict[str, Any]:
        if not self.done:
            return {"ticks": self.ticks}
        end: dict[str, Any] = {"counts": self.tally.counts()}
        if self.fingerprint:
            end["fingerprint"] = self.fingerprint.hash.hexdigest()
        return {"ticks": self.ticks, "end": end}
