"""A model that learnt behind `VecNormalize` has never seen an observation as the scene gives it. Its archive lacks the
statistics, but it keeps the last observation of training both as the model saw it and as it was before."""

from __future__ import annotations

import os
import pickle
import re
from pathlib import Path
from typing import Any

import numpy as np

from tickgap.adapter import Context
from tickgap.channel import InputError
from tickgap.scene import Scene

NONE = "none"
# How many episodes and steps are sampled to estimate the scale of the scene's observations.
SAMPLED_RESETS, SAMPLED_STEPS = 10, 10


def _read(path: Path) -> Any:
    try:
        normalizer = pickle.loads(path.read_bytes())
    except (OSError, EOFError, pickle.UnpicklingError) as error:
        raise InputError(f"Cannot read {path} as a saved VecNormalize: {error}.") from None
    if not hasattr(type(normalizer), "normalize_obs"):
        raise InputError(f"{path} is no saved VecNormalize.")
    return normalizer


def _find_saved(archive: Path) -> tuple[Path | None, bool]:
    """Finds statistics where the RL Zoo, a checkpoint callback or the hub saves them, and says if they are this model's
    alone.
    """
    folder = archive.parent
    checkpoint = re.sub(r"(_\d+_steps)$", r"_vecnormalize\1", archive.stem)
    for own in (folder / archive.stem / "vecnormalize.pkl", folder / f"{checkpoint}.pkl"):
        if own.is_file() and own.stem != archive.stem:
            return own, True
    # The zoo's best_model.zip lies beside the final model, and goes with its statistics.
    zoo = [path for path in folder.glob("*/vecnormalize.pkl") if (folder / f"{path.parent.name}.zip").exists()]
    if len(zoo) == 1 and archive.stem == "best_model":
        return zoo[0], True
    shared = [path for path in (folder / "vecnormalize.pkl", folder / "vec_normalize.pkl") if path.is_file()]
    return (shared[0] if len(shared) == 1 else None), False


def _parts(observation: Any) -> list[Any]:
    parts = [observation[key] for key in sorted(observation)] if isinstance(observation, dict) else [observation]
    return [np.asarray(part) for part in parts]


def _rows(observations: Any) -> Any:
    return np.hstack([part.reshape(len(part), -1).astype(float) for part in _parts(observations)])


def _sample(scene: Scene) -> Any:
    """Observations as rows, from the first steps of episodes with random actions."""
    rows = []
    for seed in range(SAMPLED_RESETS):
        observation, is_over = scene.reset(seed=seed)[0], False
        scene.space.seed(seed)
        for _ in range(SAMPLED_STEPS):
            rows.append(np.concatenate([part.ravel() for part in _parts(observation)]).astype(float))
            if is_over:
                break
            observation, _, terminated, truncated, _ = scene.step(scene.space.sample())
            is_over = terminated or truncated
    return np.array(rows)


def _is_within(observations: Any, spaces: list[Any]) -> bool:
    return all(space.contains(row) for space, part in zip(spaces, _parts(observations)) for row in part)


def _was_normalized(model: Any, scene: Scene | None) -> bool | None:
    """Returns whether the model was trained on normalised observations, or None if its archive does not show that."""
    before, after = getattr(model, "_last_original_obs", None), getattr(model, "_last_obs", None)
    if before is None or not hasattr(model, "replay_buffer"):
        return before is not None
    if after is None:
        return None
    # Without a normalizer, an off-policy model keeps two raw observations there, which are one step apart.
    if [part.dtype for part in _parts(before)] != [part.dtype for part in _parts(after)]:
        return True
    space = model.observation_space
    boxes = [space[key] for key in sorted(space)] if isinstance(after, dict) else [space]
    if _is_within(before, boxes) and not _is_within(after, boxes):
        return True
    if not any(part.dtype.kind == "f" for part in _parts(after)):
        return False
    before, after = _rows(before), _rows(after)
    if before.shape != after.shape:
        return True
    if scene and not scene.lanes and (raw := _sample(scene)).shape[1] == before.shape[1]:
        low, high = np.vstack([raw, before]).min(axis=0), np.vstack([raw, before]).max(axis=0)
        if (((after < 2 * low - high) | (after > 2 * high - low)) & (high > low)).any():
            return True
    # A goal, say, that is the same in both has not been rescaled.
    return False if ((before == after) & (after != 0)).any() else None


def _gives_last_observation(normalizer: Any, model: Any) -> bool:
    before, after = model._last_original_obs, model._last_obs
    if after is None or _rows(before).shape != _rows(after).shape:
        return False
    return bool(np.allclose(_rows(normalizer.normalize_obs(before)), _rows(after), atol=0.05))


def find_normalizer(model: Any, archive: str | None, context: Context) -> Any:
    """The `VecNormalize` whose `normalize_obs` the model needs, or None."""
    given, scene = context.normalize, context.scene if isinstance(context.scene, Scene) else None
    if isinstance(given, (str, os.PathLike)):
        return None if str(given).lower() == NONE else _read(Path(given))
    if given is not None and not hasattr(type(given), "normalize_obs"):
        raise InputError(f'normalize= takes a VecNormalize, its file or "none", but found {given!r:.80}.')
    own = given or (model.get_vec_normalize_env() if hasattr(model, "get_vec_normalize_env") else None)
    if own is not None or (scene and scene.has_wrapper("NormalizeObservation")):
        return own
    # A model that has just learnt still has the environment that it learnt in, which was seen to have no normalizer.
    has_learnt_here = getattr(model, "env", None) is not None and hasattr(model, "_logger")
    was_normalized = False if has_learnt_here else _was_normalized(model, scene)
    if was_normalized is False:
        return None
    saved, is_own = _find_saved(Path(archive)) if archive else (None, False)
    normalizer = saved and _read(saved)
    if normalizer and (is_own or was_normalized or _gives_last_observation(normalizer, model)):
        context.is_corrected = True
        if not is_own:
            context.warnings.append(f"{context.name} plays with the statistics of VecNormalize in {saved}.")
        return normalizer
    advice = (
        "give its saved statistics as normalize=FILE. If its observations were not normalised, give normalize=none."
    )
    if was_normalized:
        raise InputError(f"{context.name} learnt behind VecNormalize, so {advice}")
    context.warnings.append(
        f"{context.name} plays on raw observations. "
        f"If it learnt behind VecNormalize, which its file does not show, {advice}"
    )
    return None
