"""Refuses environments that look like Gymnasium's, but would give other episodes or rewards than the user expects."""

from __future__ import annotations

import sys
from collections.abc import Iterator
from typing import Any

from tickgap.channel import InputError
from tickgap.spaces import is_kind

OLD_GYM_ADVICE = "Wrap one of the old gym in shimmy.GymV21CompatibilityV0(env=env), or port it to Gymnasium."
# Wrappers that learn from one episode to the next, each with the attribute that stops it.
LEARNING_WRAPPERS = {"NormalizeObservation": "update_running_mean", "VecNormalize": "training"}


def layers_of(env: Any) -> Iterator[Any]:
    """Returns an environment's wrappers from the outermost in, and then the environment itself."""
    while env is not None:
        yield env
        parts = getattr(env, "__dict__", {})
        env = parts.get("env", parts.get("venv"))


def refuse_other_interfaces(name: str, env: Any) -> None:
    if hasattr(env, "possible_agents") and callable(getattr(env, "action_space", None)):
        raise InputError(
            f"{name}: make_env gave a PettingZoo environment, but a scene has a single agent. Wrap it in a Gymnasium "
            "environment that plays the other agents, or that takes all their actions as one and sums their rewards."
        )
    if hasattr(env, "action_spec") and hasattr(env, "observation_spec") and not hasattr(env, "action_space"):
        raise InputError(
            f"{name}: make_env gave a dm_env environment, as dm_control makes. Wrap it with Shimmy, "
            "as shimmy.DmControlCompatibilityV0(env)."
        )
    if not all(hasattr(env, part) for part in ("reset", "step", "action_space")):
        raise InputError(f"{name}: make_env must return a Gymnasium environment, but gave {env!r:.80}.")
    if is_kind(env, "VecEnv"):
        raise InputError(
            f"{name}: make_env gave {type(env).__name__}, a vector environment of Stable-Baselines3, whose interface "
            "is another. Return a single environment, or a vector of them from gymnasium.make_vec."
        )
    if any(kind.__module__.startswith("gym.") for kind in type(env).__mro__):
        version = sys.modules["gym"].__version__
        if [int(part) for part in version.split(".")[:2]] < [0, 26]:
            raise InputError(f"{name}: make_env gave an environment of the old gym, {version}. {OLD_GYM_ADVICE}")
    for layer in layers_of(env):
        _refuse_wrapper(name, layer)


def _refuse_wrapper(name: str, layer: Any) -> None:
    if is_kind(layer, "RealTime") and type(layer).__module__.startswith("tickgap"):
        raise InputError(f"{name}: RealTime is for training. Give the environment inside it, and the policy memory=.")
    if is_kind(layer, "EpisodicLifeEnv"):
        raise InputError(
            f"{name}: EpisodicLifeEnv ends an episode at each lost life and plays on at a reset, so a seed would not "
            "start a game. It is for training: leave it out, as with terminal_on_life_loss=False."
        )
    if is_kind(layer, "NormalizeReward") and getattr(layer, "update_running_mean", True):
        raise InputError(
            f"{name}: NormalizeReward rescales rewards by statistics that change from one episode to the next. "
            "It is for training, and no policy needs it to play: leave it out."
        )
    for wrapper, switch in LEARNING_WRAPPERS.items():
        if is_kind(layer, wrapper) and getattr(layer, switch, True):
            raise InputError(
                f"{name}: {wrapper} updates its statistics from one episode to the next, so each policy would be "
                f"measured on another scale. Give it the statistics from training and set its {switch} = False, "
                "or leave it out."
            )


def checked_reset(first: Any) -> Any:
    """Checks the result of `reset`, and returns the observation."""
    if not (isinstance(first, tuple) and len(first) == 2):
        raise InputError(f"The scene's reset must return (observation, info), as in Gymnasium. {OLD_GYM_ADVICE}")
    return first[0]


def checked_step(stepped: Any) -> Any:
    if not (isinstance(stepped, tuple) and len(stepped) == 5):
        raise InputError(
            f"The scene's step must return (observation, reward, terminated, truncated, info). {OLD_GYM_ADVICE}"
        )
    return stepped


def with_raw_rewards(env: Any) -> Any:
    """Returns the environment's `step`. Behind a frozen NormalizeReward, that gives the reward before normalisation."""
    normalizers = [layer for layer in layers_of(env) if is_kind(layer, "NormalizeReward")]
    if not normalizers:
        return env.step
    inner, rewards = normalizers[-1].env, []

    def noting(action: Any) -> Any:
        stepped = type(inner).step(inner, action)
        rewards.append(stepped[1])
        return stepped

    def step(action: Any) -> Any:
        rewards.clear()
        inner.step = noting
        try:
            observation, _, *rest = env.step(action)
        finally:
            del inner.step
        return (observation, sum(rewards), *rest)

    return step
