"""Turns a file, a function, a Stable-Baselines3 model or a LeRobot policy into a player for each episode."""

from __future__ import annotations

import json
import warnings
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from importlib import import_module
from typing import TYPE_CHECKING, Any, Literal

from tickgap.batch import one_at_a_time
from tickgap.channel import InputError
from tickgap.user_files import Loaded, Parts, UserFile, has_parameter

if TYPE_CHECKING:
    from tickgap.arguments import Schedule

CLIENT_SETTINGS = ("every", "execute", "blend", "ensemble")
SETTINGS = (*CLIENT_SETTINGS, "align", "queue", "memory", "hold", "stale")


@dataclass(frozen=True)
class Policy:
    """A policy with its settings, as in `Policy(model, execute=8)`. They are those that the command takes."""

    model: Any
    every: int | None = None
    execute: int | None = None
    blend: float | None = None
    ensemble: float | None = None
    queue: int | None = None
    memory: int | None = None
    hold: int | None = None
    stale: int | None = None
    schedule: Schedule | None = None
    """A schedule of its own."""
    deterministic: bool = True
    """For a Stable-Baselines3 model."""
    processors: tuple[Callable[[Any], Any], Callable[[Any], Any]] | None = None
    """For a LeRobot policy: what `make_pre_post_processors` gives."""
    align: Literal["played", "elapsed", "start"] | None = None

    def settings(self) -> dict[str, Any]:
        given = {name: getattr(self, name) for name in SETTINGS if getattr(self, name) is not None}
        length = getattr(self.model.config, "n_action_steps", 1) if _is_lerobot(self.model) else 1
        if length == 1:
            return given
        # LeRobot's own loop plays a whole queue, and only then asks again.
        return {"queue": length, **({} if given.keys() & {*CLIENT_SETTINGS, "align"} else {"execute": length}), **given}

    def load(self) -> Loaded:
        model = self.model
        if _is_lerobot(model):
            return Loaded(_lerobot_starter(model, self.processors))
        if _is_baselines(model):
            return _load_baselines(model, self.deterministic)
        name = getattr(model, "__name__", "")
        decide_all = model if name == "policy_batch" else getattr(model, "policy_batch", None)
        if decide_all:
            decide = model if callable(model) and model is not decide_all else one_at_a_time(decide_all)
            return _with_batches(lambda seed: _parts_of(decide), decide_all)
        if not callable(model):
            raise InputError(
                f"A policy is a function, a Stable-Baselines3 model or a LeRobot policy, but found {model!r:.80}."
            )
        if name == "make_policy" or _takes_only_a_seed(model):
            return Loaded(lambda seed: _parts_of(model(seed)))
        return Loaded(lambda seed: _parts_of(model))


def load_file(path: str) -> Loaded:
    if path.lower().endswith(".zip"):
        return _load_baselines(_open_baselines(path), deterministic=True)
    file = UserFile(path)
    make_policy, policy = file.function("make_policy"), getattr(file.module, "policy", None)
    decide_all = file.function("policy_batch")
    if make_policy is None and _is_baselines(policy):
        return _load_baselines(policy, deterministic=True)
    if make_policy is None and not callable(policy):
        if decide_all is None:
            raise InputError(f"{path} defines neither policy(observation) nor make_policy(seed).")
        policy = one_at_a_time(decide_all)

    def parts_of(made: Any) -> Parts:
        if not callable(made):
            raise InputError(f"{path}: make_policy must return a function of the observation, but gave {made!r:.80}.")
        hook = getattr(made, "observe", None)
        observe = file.among_siblings(hook) if callable(hook) else None if make_policy else file.function("observe")
        return Parts(file.among_siblings(made), has_parameter(made, "timing"), observe)

    if make_policy:
        return _with_batches(lambda seed: parts_of(make_policy(seed)), decide_all)
    parts = parts_of(policy)
    return _with_batches(lambda seed: parts, decide_all)


def _with_batches(start: Callable[[int], Parts], decide_all: Callable[[Any], Any] | None) -> Loaded:
    return Loaded(start, decide_all, "always") if decide_all else Loaded(start)


def _takes_only_a_seed(function: Any) -> bool:
    code = getattr(function, "__code__", None)
    return code is not None and code.co_varnames[: code.co_argcount] == ("seed",)


def _parts_of(function: Any) -> Parts:
    if not callable(function):
        raise InputError(f"A function of the seed must return a function of the observation, not {function!r:.80}.")
    if callable(getattr(function, "reset", None)):
        function.reset()
    return Parts(function, has_parameter(function, "timing"), getattr(function, "observe", None))


def _is_baselines(model: Any) -> bool:
    return hasattr(model, "predict") and has_parameter(model.predict, "deterministic")


def _open_baselines(path: str) -> Any:
    """The file names its policy's class and not its algorithm. Those that share a class predict alike."""
    from zipfile import BadZipFile, ZipFile

    import stable_baselines3

    try:
        with ZipFile(path) as archive:
            module = json.loads(archive.read("data"))["policy_class"]["__module__"]
    except (BadZipFile, KeyError, ValueError):
        raise InputError(f"{path} is no model that Stable-Baselines3 has saved.") from None
    package, family = f"{module}.".split(".")[:2]
    library = import_module(package) if package == "sb3_contrib" else stable_baselines3
    name = "RecurrentPPO" if "recurrent" in module else "PPO" if family == "common" else family.upper()
    if not hasattr(library, name):
        raise InputError(f"{path} has a policy from {module}. Load it in a .py file, as policy = YourClass.load(…).")
    return getattr(library, name).load(path)


def _load_baselines(model: Any, deterministic: bool) -> Loaded:
    import numpy as np

    # A model that learnt behind VecNormalize has never seen an observation as the scene gives it.
    normalizer = model.get_vec_normalize_env() if hasattr(model, "get_vec_normalize_env") else None
    normalized = normalizer.normalize_obs if normalizer else lambda observation: observation

    def start(seed: int) -> Parts:
        state = None

        def decide(observation: Any) -> Any:
            nonlocal state
            action, state = model.predict(normalized(observation), state, np.array([state is None]), deterministic)
            return action

        return Parts(decide)

    if hasattr(getattr(model, "policy", model), "lstm_actor"):
        return Loaded(start)
    return Loaded(start, lambda seen: model.predict(normalized(seen), deterministic=deterministic)[0], "on-request")


def _is_lerobot(model: Any) -> bool:
    return hasattr(model, "select_action") and hasattr(model, "config")


def _lerobot_batch(config: Any, observation: Any) -> dict[str, Any]:
    import torch

    if not isinstance(observation, Mapping):
        observation = dict.fromkeys(config.input_features, observation)
    if not any(key in observation for key in config.input_features):
        from lerobot.envs.utils import preprocess_observation

        task = {"task": observation["task"]} if "task" in observation else {}
        return {**preprocess_observation(observation), **task}

    def tensor_of(array: Any) -> Any:
        tensor = torch.as_tensor(array)
        is_image = tensor.dtype == torch.uint8 and tensor.ndim == 3
        return (tensor.permute(2, 0, 1) / 255 if is_image else tensor.float())[None]

    return {key: part if isinstance(part, str) else tensor_of(part) for key, part in observation.items()}


def _lerobot_starter(model: Any, processors: tuple[Any, Any] | None) -> Callable[[int], Parts]:
    import torch

    if processors is None and getattr(model.config, "pretrained_path", None):
        from lerobot.policies.factory import make_pre_post_processors

        processors = make_pre_post_processors(model.config, pretrained_path=model.config.pretrained_path)
    if processors is None:
        warnings.warn(
            "This LeRobot policy plays without normalisation. If it was trained with any, "
            "give tickgap.Policy(policy, processors=make_pre_post_processors(…)).",
            stacklevel=1,
        )
    device = next(model.parameters()).device

    def decide(observation: Any) -> Any:
        batch = _lerobot_batch(model.config, observation)
        with torch.inference_mode():
            if processors:
                return processors[1](model.select_action(processors[0](batch)))[0].cpu().numpy()
            moved = {key: part.to(device) if torch.is_tensor(part) else part for key, part in batch.items()}
            return model.select_action(moved)[0].cpu().numpy()

    def start(seed: int) -> Parts:
        for part in (model.eval(), *(processors or ())):
            if hasattr(part, "reset"):
                part.reset()
        return Parts(decide)

    return start
