"""Turns a function, an object or a model into a player for each episode, whether it is in a file or in memory."""

from __future__ import annotations

import os
from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING, Any, Literal, NamedTuple

from tickgap.adapter import Context, Loaded, Parts, has_parameter
from tickgap.batch_check import refuse_unequal_batch
from tickgap.channel import InputError
from tickgap.scene import Scene
from tickgap.stacking import one_at_a_time
from tickgap.user_files import UserFile

if TYPE_CHECKING:
    from tickgap.arguments import Schedule

CLIENT_SETTINGS = ("every", "execute", "blend", "ensemble", "align")
SETTINGS = (*CLIENT_SETTINGS, "queue", "memory", "hold", "stale", "ahead", "rollout")


def is_text(value: Any) -> bool:
    return isinstance(value, (str, os.PathLike))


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
    normalize: Any = None
    """For a Stable-Baselines3 model: the `VecNormalize` that it learnt behind, its saved file, or "none"."""
    batched: bool = False
    """Set where the model takes stacked observations, and gives an action or a `Chunk` for each."""
    forecast: str | os.PathLike[str] | None = None
    """The file of a forecaster that `tickgap.forecast` has trained."""
    ahead: int | None = None
    rollout: int | None = None

    def settings(self) -> dict[str, Any]:
        """Returns the settings that can be written after a policy's name on the command line."""
        given = {name: getattr(self, name) for name in SETTINGS if getattr(self, name) is not None}
        if self.forecast is not None:
            given["forecast"] = os.fspath(self.forecast)
        return {**given, "normalize": os.fspath(self.normalize)} if is_text(self.normalize) else given

    def is_written(self) -> bool:
        """Returns True if a name and settings describe this policy completely, so that no object need be passed."""
        is_plain = self.deterministic and self.processors is None and not self.batched
        return is_text(self.model) and is_plain and (self.normalize is None or is_text(self.normalize))


class Source(NamedTuple):
    """A policy before it is adapted, with the hooks that its file defines."""

    policy: Policy
    is_factory: bool = False
    observe: Callable[[Any], Any] | None = None
    decide_all: Callable[[Any], Any] | None = None
    file: UserFile | None = None
    archive: str | None = None
    """The path of a saved model."""


def open_source(given: Any) -> Source:
    """Runs a file, or reads a saved model. That happens once in a process, whatever settings the policy plays with."""
    policy = given if isinstance(given, Policy) else Policy(given)
    if not is_text(policy.model):
        return Source(policy)
    path = os.fspath(policy.model)
    if path.lower().endswith(".zip"):
        from tickgap.baselines import open_archive

        return Source(replace(policy, model=open_archive(path)), archive=path)
    file = UserFile(path)
    make_policy, decide_all = (getattr(file.module, name, None) for name in ("make_policy", "policy_batch"))
    found = make_policy or getattr(file.module, "policy", None)
    found = decide_all if found is None else found
    if found is None or is_text(found):
        raise InputError(f"{path} defines neither policy(observation) nor make_policy(seed).")
    if isinstance(found, Policy) and found.schedule is not None:
        raise InputError(f"{path}: a policy in a file has no schedule of its own. Write {path}@SCHEDULE.")
    source = open_source(found if isinstance(found, Policy) else replace(policy, model=found))
    observe = None if make_policy else file.function("observe")
    return source._replace(is_factory=make_policy is not None, observe=observe, decide_all=decide_all, file=file)


def load(source: Source, context: Context) -> Loaded:
    policy, model = source.policy, source.policy.model
    own = {name: value for name, value in policy.settings().items() if name != "normalize"}
    context.has_client |= any(name in own for name in CLIENT_SETTINGS)
    context.has_memory |= bool(policy.memory)
    context.normalize = context.normalize or policy.normalize
    if hasattr(model, "predict") and has_parameter(model.predict, "deterministic"):
        from tickgap.baselines import load_baselines

        loaded = load_baselines(model, source.archive, policy.deterministic, context)
    elif context.normalize is not None:
        raise InputError(f"{context.name}: normalize= is for a Stable-Baselines3 model.")
    elif hasattr(model, "select_action") and hasattr(model, "config"):
        from tickgap.lerobot_policy import load_lerobot

        loaded = load_lerobot(model, policy.processors, context)
    else:
        loaded = _load_function(source, context)
    return loaded._replace(settings={**loaded.settings, **own})


def _load_function(source: Source, context: Context) -> Loaded:
    model, file = source.policy.model, source.file
    wrap = file.among_siblings if file else lambda function: function
    name = getattr(model, "__name__", "")
    is_batched = source.policy.batched or name == "policy_batch"
    decide_all = source.decide_all or (model if is_batched else getattr(model, "policy_batch", None))
    context.is_corrected |= context.set_eval_mode(getattr(model, "__self__", model))
    has_both = bool(decide_all and model is not decide_all and callable(model))
    has_state = bool(source.observe) or any(callable(getattr(model, part, None)) for part in ("reset", "observe"))
    if decide_all and not has_both:
        single_model = one_at_a_time(decide_all)
        vars(single_model).update({part: getattr(model, part) for part in ("reset", "observe") if hasattr(model, part)})
        model = single_model
    if not callable(model):
        raise InputError(
            f"A policy is a function, a Stable-Baselines3 model or a LeRobot policy, but found {model!r:.80}."
        )
    is_factory = source.is_factory or name == "make_policy" or (not file and _takes_only_a_seed(model))
    context.is_corrected |= bool(file) and hasattr(model, "reset")

    def parts_of(function: Any) -> Parts:
        if not callable(function):
            raise InputError(
                f"{context.name}: make_policy must return a function of the observation, but gave {function!r:.80}."
            )
        hook = getattr(function, "observe", None)
        observe = wrap(hook) if callable(hook) else source.observe
        return Parts(wrap(function), has_parameter(function, "timing"), observe)

    parts = None if is_factory else parts_of(model)

    def start(seed: int) -> Parts:
        function = wrap(model)(seed) if is_factory else model
        if is_factory:
            context.set_eval_mode(getattr(function, "__self__", function))
        if callable(getattr(function, "reset", None)):
            wrap(function.reset)()
        return parts or parts_of(function)

    single = Loaded(start, shares_state=has_state and not is_factory)
    if not decide_all:
        return single
    first = start(0) if has_both else parts
    assert first
    # A batched call cannot feed an `observe` hook, and must take `timing` if the single call does.
    if first.observe or (first.takes_timing and not has_parameter(decide_all, "timing")):
        context.warnings.append(
            f"{context.name} plays one episode at a time, since its policy_batch could not "
            f"{'observe every tick' if first.observe else 'take timing, as its policy does'}."
        )
        return single
    together = single._replace(decide_all=wrap(decide_all), batches="always")
    if has_both and isinstance(context.scene, Scene) and not context.has_memory:
        refuse_unequal_batch(context.name, together, context.scene)
    return together


def _takes_only_a_seed(function: Any) -> bool:
    code = getattr(function, "__code__", None)
    return code is not None and code.co_varnames[: code.co_argcount] == ("seed",)
