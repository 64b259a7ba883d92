"""A Stable-Baselines3 model, played as `evaluate_policy` plays it behind the wrappers that it learnt in."""

from __future__ import annotations

import json
from collections.abc import Callable
from importlib import import_module
from typing import Any
from zipfile import BadZipFile, ZipFile

import numpy as np

from tickgap.adapter import Context, Frames, Loaded, Parts, has_parameter
from tickgap.channel import InputError
from tickgap.normalizers import find_normalizer

# An archive names its policy's module and not its algorithm. Algorithms that share a module predict alike.
ALGORITHMS = {
    "stable_baselines3.common.policies": "PPO",
    "stable_baselines3.dqn.policies": "DQN",
    "stable_baselines3.sac.policies": "SAC",
    "stable_baselines3.td3.policies": "TD3",
    "sb3_contrib.ars.policies": "ARS",
    "sb3_contrib.common.maskable.policies": "MaskablePPO",
    "sb3_contrib.common.recurrent.policies": "RecurrentPPO",
    "sb3_contrib.crossq.policies": "CrossQ",
    "sb3_contrib.qrdqn.policies": "QRDQN",
    "sb3_contrib.tqc.policies": "TQC",
}
# Only training needs these. HER's buffer would ask for an environment, and pickled schedules for their own Python.
NOT_FOR_PLAY: dict[str, Any] = {
    "replay_buffer_class": None,
    "replay_buffer_kwargs": {},
    "buffer_size": 1,
    "learning_rate": 0.0,
    "lr_schedule": 0.0,
    "clip_range": 0.0,
    "exploration_schedule": 0.0,
}


def open_archive(path: str) -> Any:
    try:
        with ZipFile(path) as archive:
            module = json.loads(archive.read("data"))["policy_class"]["__module__"]
    except (BadZipFile, KeyError, ValueError):
        raise InputError(f"{path} is no model that Stable-Baselines3 has saved.") from None
    if module not in ALGORITHMS:
        raise InputError(f"{path} has a policy from {module}. Load it in a .py file, as policy = YourClass.load(…).")
    return getattr(import_module(module.split(".")[0]), ALGORITHMS[module]).load(path, custom_objects=NOT_FOR_PLAY)


def _fits(given: Any, wanted: Any, with_bounds: bool) -> bool:
    """Returns True if the shapes match. Stable-Baselines3 moves an image's channels to the front by itself."""
    if hasattr(wanted, "spaces") and hasattr(wanted, "keys"):
        return hasattr(given, "keys") and all(
            key in given.spaces and _fits(given[key], wanted[key], with_bounds) for key in wanted
        )
    if given.shape != wanted.shape:
        return bool(given.shape and len(given.shape) == 3 and (given.shape[2], *given.shape[:2]) == wanted.shape)
    return not with_bounds or bool(np.allclose(given.low, wanted.low) and np.allclose(given.high, wanted.high))


def _find_stack(model: Any, context: Context) -> Callable[[], Any] | None:
    """Reproduces `VecFrameStack`, if the model's observations are stacks of the scene's observations."""
    from gymnasium.spaces import flatdim
    from stable_baselines3.common.vec_env import StackedObservations

    given = context.scene.observation_space if context.scene else None
    wanted = model.observation_space
    if given is None or context.has_memory or _fits(given, wanted, with_bounds=False):
        return None
    count = flatdim(wanted) // flatdim(given)
    for order in (None, "first", "last") if count > 1 else ():
        try:
            if _fits(StackedObservations(1, count, given, order).stacked_observation_space, wanted, with_bounds=True):
                return lambda: StackedObservations(1, count, given, order)
        except TypeError:  # only boxes can be stacked
            break
    raise InputError(
        f"{context.name} reads observations of {wanted}, but the scene gives {given}. Give the scene the wrappers "
        "that the model learnt in, or the policy the memory= that it learnt with."
    )


def _each(change: Callable[[Any], Any], observation: Any) -> Any:
    if isinstance(observation, dict):
        return {key: change(part) for key, part in observation.items()}
    return change(observation)


def _stacked(stack: Any, frames: list[Any]) -> Any:
    first, *others = (_each(lambda part: np.asarray(part)[None], frame) for frame in frames)
    observation = stack.reset(first)
    for frame in others:
        observation, _ = stack.update(frame, np.zeros(1, bool), [{}])
    return _each(lambda part: part[0], observation)


def _find_masks(model: Any, context: Context) -> Callable[[], Any] | None:
    if not has_parameter(model.predict, "action_masks"):
        return None
    if context.scene and context.scene.lanes:
        raise InputError(f"{context.name} chooses among masked actions, and so needs a single environment.")
    masks: Callable[[], Any] | None = context.scene.attribute("action_masks") if context.scene else None
    if masks is None:
        raise InputError(
            f"{context.name} chooses among masked actions, but the scene has no action_masks(). "
            "Wrap it in sb3_contrib's ActionMasker, as in training."
        )
    return masks


def load_baselines(model: Any, archive: str | None, deterministic: bool, context: Context) -> Loaded:
    """Adapts a model. Any other object with the same `predict`, such as a model's inner policy, works too."""
    is_theirs = any(kind.__module__.startswith("stable_baselines3.") for kind in type(model).__mro__)
    context.set_eval_mode(getattr(model, "policy", model))
    make_stack = _find_stack(model, context) if is_theirs else None
    normalizer, masks = find_normalizer(model, archive, context), _find_masks(model, context)
    normalized = normalizer.normalize_obs if normalizer else lambda observation: observation
    is_stacked_first = bool(normalizer and _fits(normalizer.observation_space, model.observation_space, False))
    context.is_corrected |= bool(masks)

    def start(seed: int) -> Parts:
        state, stack = None, make_stack and make_stack()
        frames = Frames(stack.n_stack, context) if stack else None

        def prepared(observation: Any) -> Any:
            if frames is None:
                return normalized(observation)
            if is_stacked_first:
                return normalized(_stacked(stack, frames.latest()))
            return _stacked(stack, [normalized(frame) for frame in frames.latest()])

        def decide(observation: Any) -> Any:
            nonlocal state
            keywords = {"action_masks": masks()} if masks else {}
            action, state = model.predict(
                prepared(observation), state, np.array([state is None]), deterministic, **keywords
            )
            return action

        return Parts(decide, observe=frames.observe if frames else None)

    if make_stack or masks or hasattr(getattr(model, "policy", model), "lstm_actor"):
        return Loaded(start, may_hide_queue=not is_theirs, keeps_state=True)

    def decide_all(observations: Any) -> Any:
        return model.predict(normalized(observations), deterministic=deterministic)[0]

    return Loaded(start, decide_all, "on-request", may_hide_queue=not is_theirs)
