"""A LeRobot policy, played as `lerobot-eval` plays it, but with each chunk handed to tickgap's client."""

from __future__ import annotations

from collections import deque
from collections.abc import Callable, Mapping
from typing import Any

import numpy as np
import torch

from tickgap import Chunk, Timing
from tickgap.adapter import Context, Frames, Loaded, Parts
from tickgap.channel import InputError

Processors = tuple[Callable[[Any], Any], Callable[[Any], Any]]
# These policies have no chunk of the usual shape, so they are called through `select_action`.
WITHOUT_CHUNKS = ("tdmpc", "gaussian_actor", "sac")
# A pending action is from one of this many latest chunks.
KEPT_CHUNKS = 8
ADVICE = "give tickgap.Policy(policy, processors=make_pre_post_processors(policy.config, CHECKPOINT))."


def _find_processors(model: Any, device: Any, context: Context) -> Processors:
    import lerobot

    path = getattr(model.config, "pretrained_path", None)
    if [int(part) for part in lerobot.__version__.split(".")[:2]] < [0, 7]:
        raise InputError(
            f"In LeRobot {lerobot.__version__} a policy does not know its own checkpoint, and a fine-tuned one names "
            f"its base model, whose normalisation is another. Upgrade to 0.7, or {ADVICE}"
        )
    if path:
        from lerobot.policies.factory import make_pre_post_processors

        revision, on_device = model.config.pretrained_revision, {"device_processor": {"device": str(device)}}
        found: Processors = make_pre_post_processors(model.config, path, revision, preprocessor_overrides=on_device)
        return found
    context.warnings.append(f"{context.name} plays without normalisation. If it was trained with any, {ADVICE}")
    return (
        lambda batch: {key: part.to(device) if torch.is_tensor(part) else part for key, part in batch.items()},
        lambda actions: actions,
    )


def _as_batch(config: Any, observation: Any, context: Context) -> dict[str, Any]:
    """Converts one observation to LeRobot's keys, with the task text from the observation or the scene."""
    if not isinstance(observation, Mapping):
        observation = dict.fromkeys(config.input_features, observation)
    scene = context.scene
    task = observation.get("task") or (scene and (scene.attribute("task_description") or scene.attribute("task")))
    tasks = [(task() if callable(task) else task) or ""]
    if not any(key in observation for key in config.input_features):
        from lerobot.envs.utils import preprocess_observation

        return {**preprocess_observation(observation), "task": tasks}

    def tensor_of(array: Any) -> Any:
        tensor = torch.as_tensor(array)
        is_image = tensor.dtype == torch.uint8 and tensor.ndim == 3
        return (tensor.permute(2, 0, 1).contiguous() / 255 if is_image else tensor.float())[None]

    return {
        **{key: part if isinstance(part, str) else tensor_of(part) for key, part in observation.items()},
        "task": tasks,
    }


def _with_history(model: Any, batches: list[dict[str, Any]]) -> dict[str, Any]:
    """Fills the policy's own queues of frames as `select_action` would have, tick by tick, and gives the last batch."""
    from lerobot.policies.utils import populate_queues

    queues, images = getattr(model, "_queues", {}), model.config.image_features
    for batch in batches:
        batch.pop("action", None)
        if images and "observation.images" in queues:
            batch["observation.images"] = torch.stack([batch[key] for key in images], dim=-4)
        populate_queues(queues, batch)
    return batches[-1]


def _own_client(config: Any) -> dict[str, Any]:
    """LeRobot's own loop averages ACT's chunks, or else plays a whole queue and only then asks again."""
    if getattr(config, "temporal_ensemble_coeff", None) is not None:
        return {"ensemble": config.temporal_ensemble_coeff}
    steps = getattr(config, "n_action_steps", None) or getattr(config, "action_chunk_size", 1)
    return {"execute": steps} if steps > 1 else {}


class _Continuation:
    """The inputs of real-time chunking: the delay, and the pending actions in the model's own normalised form."""

    def __init__(self, config: Any, preprocessor: Any, context: Context) -> None:
        self.config, self.steps = config, getattr(preprocessor, "steps", [])
        self.period_ticks = context.scene.period_ticks if context.scene else 1
        self.chunks: deque[tuple[Any, Any]] = deque(maxlen=KEPT_CHUNKS)

    def keywords(self, timing: Timing, device: Any) -> dict[str, Any]:
        pending, rtc = np.array(timing.pending[:: self.period_ticks]), self.config.rtc_config
        if len(pending) == 0 or not self.chunks:
            return {"inference_delay": 0, "prev_chunk_left_over": None}
        # A chunk that was in force from `delay` ticks after its observation had one action fewer played meanwhile.
        delay = -(-((timing.delay or 1) - 1) // self.period_ticks)
        if getattr(rtc, "mode", None) == "trained":
            delay = min(delay, self.config.rtc_training_max_delay, len(pending))
        prefix = self._in_model_space(pending, device)
        padding = prefix[-1:].expand(max(0, rtc.execution_horizon - len(prefix)), -1)
        return {"inference_delay": delay, "prev_chunk_left_over": torch.cat([prefix, padding])[: rtc.execution_horizon]}

    def _in_model_space(self, pending: Any, device: Any) -> Any:
        by_name = {type(step).__name__: step for step in self.steps if getattr(step, "enabled", True)}
        if relative := by_name.get("RelativeActionsProcessorStep"):
            from lerobot.policies.rtc import reanchor_relative_rtc_prefix

            absolute, state = torch.as_tensor(pending).float(), relative.get_cached_state()
            return reanchor_relative_rtc_prefix(
                absolute, state, relative, by_name.get("NormalizerProcessorStep"), device
            )
        # The nearest stored action is the pending action itself, unless the client has blended it.
        raw, played = torch.cat([raw for raw, _ in self.chunks]), np.concatenate([each for _, each in self.chunks])
        return raw[np.square(pending[:, None] - played[None]).sum(axis=2).argmin(axis=1)]


def load_lerobot(model: Any, given: Processors | None, context: Context) -> Loaded:
    config, device = model.config, next(model.parameters()).device
    preprocess, postprocess = given or _find_processors(model, device, context)
    context.set_eval_mode(model)
    context.is_corrected = True
    has_chunks = getattr(config, "type", None) not in WITHOUT_CHUNKS
    is_real_time = getattr(getattr(config, "rtc_config", None), "enabled", False)
    frame_count = getattr(config, "n_obs_steps", 1) if has_chunks else 1
    keeps_more = any(getattr(config, f"use_{kind}_memory", False) for kind in ("visual", "proprioceptive"))
    if keeps_more or (frame_count > 1 and not hasattr(model, "_queues")):
        raise InputError(
            f"{context.name} keeps a history of frames in a way that tickgap cannot fill. Give a function that calls "
            "predict_action_chunk and returns a Chunk, with an observe hook that collects the frames."
        )
    client = _own_client(config) if has_chunks and not is_real_time else {}
    gives_chunks = bool(client) or context.has_client or is_real_time

    def action_of(output: Any) -> Any:
        return output if torch.is_tensor(output) else output["action"]

    def start(seed: int) -> Parts:
        for part in (model, preprocess, postprocess):
            if hasattr(part, "reset"):
                part.reset()
        frames = Frames(frame_count, context) if frame_count > 1 else None
        continuation = _Continuation(config, preprocess, context)

        # Real-time chunking takes gradients of its own, which inference mode would forbid.
        @torch.no_grad()  # type: ignore[untyped-decorator]
        def decide(observation: Any, timing: Timing | None = None) -> Any:
            seen = frames.latest() if frames else [observation]
            padded = [seen[0]] * (frame_count - len(seen)) + seen
            batches = [dict(preprocess(_as_batch(config, frame, context))) for frame in padded]
            if not has_chunks:
                return postprocess(action_of(model.select_action(batches[0])))[0].cpu().numpy()
            keywords = continuation.keywords(timing, device) if timing else {}
            raw = action_of(model.predict_action_chunk(_with_history(model, batches), **keywords))
            kept = raw[0].clone()
            actions = postprocess(raw)[0].float().cpu().numpy()
            continuation.chunks.append((kept, actions))
            return Chunk(actions) if gives_chunks else actions[0]

        return Parts(decide, is_real_time, frames.observe if frames else None)

    return Loaded(start, settings=client, may_hide_queue=not has_chunks, shares_state=not has_chunks, keeps_state=True)
