"""A Gymnasium environment as a scene. It holds no rule of timing: src/python/blocks.ts says what each tick does."""

from __future__ import annotations

from collections import deque
from collections.abc import Callable, Iterable
from typing import Any

from tickgap import Chunk
from tickgap.channel import InputError, beat
from tickgap.randomness import Generator, Stream, release_all
from tickgap.spaces import OutsideSpace, action_reader, copy_of, is_kind, near_zero
from tickgap.tally import Fingerprint, Tally
from tickgap.user_files import UserFile

MAX_NAMED_ACTIONS = 1000
# Wrappers that learn from one episode to the next, each with the attribute that stops it.
LEARNING_WRAPPERS = {
    "NormalizeReward": "update_running_mean",
    "NormalizeObservation": "update_running_mean",
    "VecNormalize": "training",
}


def _make_registered(name: str) -> Any:
    import gymnasium

    try:
        return gymnasium.make(name.removeprefix("gym:"))
    except gymnasium.error.Error as error:
        raise InputError(f"{name}: {error}") from None


def _refuse_learning(name: str, env: Any) -> None:
    while env is not None:
        for wrapper, switch in LEARNING_WRAPPERS.items():
            if is_kind(env, wrapper) and getattr(env, switch, True):
                raise InputError(
                    f"{name}: {wrapper} updates its statistics from one episode to the next, so each arm would be "
                    f"measured on another scale. Give it the statistics from training and set its {switch} = False, "
                    "or leave it out."
                )
        parts = getattr(env, "__dict__", {})
        env = parts.get("env", parts.get("venv"))


class Scene:
    def __init__(self, name: str) -> None:
        if name.startswith("gym:"):
            self.env = _make_registered(name)
            self.reset, self.step = self.env.reset, self.env.step
        else:
            file = UserFile(name)
            make_env = file.function("make_env")
            if make_env is None:
                raise InputError(f"{name} must define make_env(), which returns a Gymnasium environment.")
            self.env = make_env()
            if not all(hasattr(self.env, part) for part in ("reset", "step", "action_space")):
                raise InputError(f"{name}: make_env must return a Gymnasium environment, but gave {self.env!r:.80}.")
            self.reset, self.step = file.among_siblings(self.env.reset), file.among_siblings(self.env.step)
        _refuse_learning(name, self.env)
        self.space = self.env.action_space
        self.reader = action_reader(self.space)
        self.idle: Any = None

    def describe(self) -> dict[str, Any]:
        """The named actions, and what helps the user to choose a tick and an idle action."""
        inner = getattr(self.env, "unwrapped", self.env)
        seconds = getattr(inner, "dt", None) or getattr(inner, "tau", None)
        actions = None
        if is_kind(self.space, "Discrete") and self.space.n <= MAX_NAMED_ACTIONS:
            numbers = range(self.space.start, self.space.start + self.space.n)
            meanings = inner.get_action_meanings() if hasattr(inner, "get_action_meanings") else []
            # A wrapper may have changed the actions.
            names = meanings if len(set(meanings)) == len(numbers) else numbers
            actions = [{"name": str(names[index]), "action": number} for index, number in enumerate(numbers)]
        return {
            "space": str(self.space),
            "example": near_zero(self.space),
            "actions": actions,
            "stepMs": 1000 * seconds if isinstance(seconds, float) else None,
            "framesPerSecond": getattr(self.env, "metadata", {}).get("render_fps"),
        }

    def read_action(self, value: Any, whose: str = "The policy's action") -> Any:
        try:
            return self.reader(value)
        except OutsideSpace as how:
            raise InputError(f"{whose} {value!r:.200} is outside the action space {self.space}. {how}") from None

    def read_decision(self, value: Any) -> Any:
        return Chunk(map(self.read_action, value.actions)) if isinstance(value, Chunk) else self.read_action(value)


class Episode:
    def __init__(self, scene: Scene, seed: int, fingerprint: bool) -> None:
        self.scene = scene
        # Changing streams on every tick would cost more than a cheap step. So the scene keeps its own only for the
        # generators that it uses in its reset or first step, and takes any later draw from the policy's.
        release_all()
        self.stream = Stream(seed, "scene")
        self.generators: list[Generator] = []
        first = self.stream.watching(lambda: scene.reset(seed=seed), self.generators)
        if not (isinstance(first, tuple) and len(first) == 2):
            raise InputError("The scene's reset must return (observation, info), as in Gymnasium.")
        self.observation = first[0]
        self.done = False
        self.ticks = 0
        self.tally = Tally()
        self.fingerprint = Fingerprint() if fingerprint else None
        self.pending: deque[Any] = deque()
        self.in_force = scene.idle
        self.chunked = False

    def observe(self) -> Any:
        if self.fingerprint:
            self.fingerprint.add(self.observation)
        return copy_of(self.observation)

    def step(self, action: Any) -> None:
        beat()
        if self.ticks == 0:
            stepped = self.stream.watching(lambda: self.scene.step(copy_of(action)), self.generators)
        else:
            if self.generators:
                self.stream.take(self.generators)
            stepped = self.scene.step(copy_of(action))
        if not (isinstance(stepped, tuple) and len(stepped) == 5):
            raise InputError("The scene's step must return (observation, reward, terminated, truncated, info).")
        self.observation, reward, terminated, truncated, info = stepped
        self.tally.add(reward, info)
        self.ticks += 1
        self.done = bool(terminated or truncated)

    def follow(self, policy: Callable[[Any], Any], ticks: Iterable[tuple[int, ...]], idles_after_chunk: bool) -> None:
        """Plays a block: four numbers for each tick."""
        idle = self.scene.idle
        for asks, takes_over, plays, chunk_step in ticks:
            while asks:
                asks -= 1
                beat()
                decision = policy(self.observe())
                if isinstance(decision, Chunk):
                    self.chunked = True
                self.pending.append(self.scene.read_decision(decision))
            if takes_over:
                self.in_force = self.pending.popleft()
            if not isinstance(self.in_force, Chunk):
                self.step(self.in_force if plays else idle)
            elif chunk_step < len(self.in_force.actions):
                self.step(self.in_force.actions[chunk_step])
            else:
                self.step(idle if idles_after_chunk else self.in_force.actions[-1])
            if self.done:
                return

    def progress(self) -> dict[str, Any]:
        if not self.done:
            return {"ticks": self.ticks}
        end: dict[str, Any] = {"counts": self.tally.counts(), "chunked": self.chunked}
        if self.fingerprint:
            end["fingerprint"] = self.fingerprint.hash.hexdigest()
        return {"ticks": self.ticks, "end": end}
