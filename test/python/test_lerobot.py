"""Real LeRobot policies, with small untrained weights, against LeRobot's own evaluation loop on PushT."""

import gymnasium
import numpy as np
import pytest
import tickgap

lerobot = pytest.importorskip("lerobot")
pytest.importorskip("gym_pusht")

import torch  # noqa: E402
from lerobot.configs.types import FeatureType, PolicyFeature  # noqa: E402
from lerobot.policies.act.configuration_act import ACTConfig  # noqa: E402
from lerobot.policies.diffusion.configuration_diffusion import DiffusionConfig  # noqa: E402
from lerobot.policies.factory import get_policy_class, make_pre_post_processors  # noqa: E402
from lerobot.policies.rtc.configuration_rtc import RTCConfig  # noqa: E402
from lerobot.processor import PolicyProcessorPipeline  # noqa: E402
from lerobot.scripts.lerobot_eval import rollout  # noqa: E402

TICKS, SEED = 30, 3
RUN = {"tick": "100ms", "idle": [256, 256], "lag": 0, "on_skip": "repeat", "seeds": range(SEED, SEED + 1)}
FEATURES = {
    "input_features": {
        "observation.image": PolicyFeature(FeatureType.VISUAL, (3, 96, 96)),
        "observation.state": PolicyFeature(FeatureType.STATE, (2,)),
    },
    "output_features": {"action": PolicyFeature(FeatureType.ACTION, (2,))},
    "pretrained_backbone_weights": None,
    "device": "cpu",
}
ACT = {"chunk_size": 10, "dim_model": 32, "n_heads": 2, "dim_feedforward": 32, "n_encoder_layers": 1, **FEATURES}
CONFIGS = {
    "act": lambda: ACTConfig(n_action_steps=6, **ACT),
    "act with ensembling": lambda: ACTConfig(n_action_steps=1, temporal_ensemble_coeff=0.3, **ACT),
    "diffusion": lambda: DiffusionConfig(down_dims=(16, 32), num_inference_steps=2, n_action_steps=8, **FEATURES),
}


def statistics(mean, deviation, shape):
    values = {"mean": mean, "std": deviation, "min": mean - 2 * deviation, "max": mean + 2 * deviation}
    return {name: torch.full(shape, float(value)) for name, value in values.items()}


STATISTICS = {
    "observation.image": statistics(0.8, 0.2, (3, 1, 1)),
    "observation.state": statistics(230, 100, (2,)),
    "action": statistics(250, 90, (2,)),
}


class Recorded(gymnasium.Wrapper):
    task_description = "Push the block onto the target."

    def __init__(self, actions):
        super().__init__(gymnasium.make("gym_pusht/PushT-v0", obs_type="pixels_agent_pos", max_episode_steps=TICKS))
        self.episodes = actions

    def reset(self, **keywords):
        self.actions = []
        self.episodes.append(self.actions)
        return super().reset(**keywords)

    def step(self, action):
        self.actions.append(np.array(action))
        return super().step(action)


def saved_and_loaded(name, folder):
    """As a user has it: from a checkpoint that holds its own normalisation."""
    torch.manual_seed(0)
    config = CONFIGS[name]()
    kind = get_policy_class(config.type)
    for part in (kind(config), *make_pre_post_processors(config, dataset_stats=STATISTICS)):
        part.save_pretrained(folder)
    model = kind.from_pretrained(folder)
    reset = model.reset
    # Both loops reset the policy as an episode starts, so a diffusion policy draws the same noise in each.
    model.reset = lambda: (reset(), torch.manual_seed(1))
    return model


def played_actions(policy, **options):
    episodes = []
    result = tickgap.play(scene=lambda: Recorded(episodes), policy=policy, **{**RUN, **options})
    return result, episodes


@pytest.mark.parametrize("name", CONFIGS)
def test_with_no_waiting_a_policy_equals_lerobots_own_loop_action_for_action(name, tmp_path):
    model, nothing = saved_and_loaded(name, tmp_path), PolicyProcessorPipeline(steps=[])
    envs = gymnasium.vector.SyncVectorEnv([lambda: Recorded([])])
    processors = make_pre_post_processors(model.config, str(tmp_path))
    own = rollout(envs, model, nothing, nothing, *processors, seeds=[SEED])["action"][0].numpy()
    result, episodes = played_actions(model, schedule="none")
    assert len(own) == TICKS and len(np.unique(own, axis=0)) == TICKS
    assert result.warnings == [warning for warning in result.warnings if "seed" in warning]
    for actions in episodes:
        # LeRobot averages its chunks in single precision, and before it undoes their normalisation.
        np.testing.assert_allclose(actions, own, rtol=0, atol=1e-3 if "ensembling" in name else 0)


def test_a_client_of_ones_own_gets_the_whole_chunk(tmp_path):
    result, _ = played_actions(tickgap.Policy(saved_and_loaded("act", tmp_path), execute=10), schedule="none")
    assert result["totals"]["decisions"] == TICKS / 10


def test_a_version_that_may_take_the_base_models_normalisation_is_refused(tmp_path, monkeypatch):
    model = saved_and_loaded("act", tmp_path)
    monkeypatch.setattr(lerobot, "__version__", "0.6.1")
    with pytest.raises(tickgap.InputError, match=r"Upgrade to 0\.7, or give"):
        played_actions(model, schedule="none")
    processors = make_pre_post_processors(model.config, str(tmp_path))
    assert played_actions(tickgap.Policy(model, processors=processors), schedule="none")[1]


def test_real_time_chunking_gets_the_task_the_delay_and_the_pending_actions_as_the_model_gave_them(tmp_path):
    model, calls = saved_and_loaded("act", tmp_path), []
    model.config.rtc_config = RTCConfig(enabled=True, execution_horizon=4)
    predict = model.predict_action_chunk

    def noting(batch, inference_delay, prev_chunk_left_over):
        calls.append((batch["task"], inference_delay, prev_chunk_left_over, predict(batch)[0].clone()))
        return calls[-1][-1][None].clone()

    model.predict_action_chunk = noting
    played_actions(model, schedule="fixed:300ms", lag=1)
    assert {tuple(task) for task, *_ in calls} == {(Recorded.task_description,)}
    late = [(before, call) for before, call in zip(calls, calls[1:]) if call[1] > 1]
    assert len(late) > 5
    for (*_, earlier), (_, delay, pending, _) in late[2:6]:
        # Three actions are played between one observation and the next, and three more before the answer lands.
        assert delay == 3
        assert torch.equal(pending, earlier[3:7])


def test_a_policy_that_samples_replays_from_the_wall_clock(tmp_path):
    model = saved_and_loaded("diffusion", tmp_path)
    run = {**RUN, "tick": "20ms", "lag": 1, "out": tmp_path / "live"}
    result = tickgap.live(scene=lambda: Recorded([]), policy=model, **run)
    assert result.passed and result["arms"][0]["loop"]["waitedShare"] > 0
