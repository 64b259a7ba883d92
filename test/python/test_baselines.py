"""Stable-Baselines3 models against their own `evaluate_policy`, behind the wrappers that they learnt in."""

from pathlib import Path

import gymnasium
import numpy as np
import pytest
import tickgap

baselines, contrib = pytest.importorskip("stable_baselines3"), pytest.importorskip("sb3_contrib")

from sb3_contrib.common.maskable.evaluation import evaluate_policy as evaluate_masked  # noqa: E402
from sb3_contrib.common.wrappers import ActionMasker  # noqa: E402
from stable_baselines3.common.envs import BitFlippingEnv  # noqa: E402
from stable_baselines3.common.evaluation import evaluate_policy  # noqa: E402
from stable_baselines3.common.vec_env import DummyVecEnv, VecFrameStack, VecNormalize  # noqa: E402

SEEDS = range(3)
pytestmark = pytest.mark.filterwarnings("ignore:Evaluation environment is not wrapped")


def small():
    """A model adds to these."""
    return {"policy_kwargs": {"net_arch": [16]}, "seed": 0}


def pendulum():
    return gymnasium.make("Pendulum-v1", max_episode_steps=40)


@pytest.fixture(autouse=True)
def project(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def own_returns(model, envs, evaluate=evaluate_policy):
    returns = []
    for seed in SEEDS:
        envs.seed(seed)
        returns += evaluate(model, envs, 1, return_episode_rewards=True)[0]
    # A vector environment keeps its rewards in single precision.
    return pytest.approx(returns, rel=1e-5)


def frozen(normalizer):
    normalizer.training = normalizer.norm_reward = False
    return normalizer


def played(policy, scene=pendulum, idle=(0,), **options):
    """The scene is an object, so a saved model is loaded in this process."""
    return tickgap.play(scene=scene, policy=policy, tick="50ms", idle=idle, schedule="paused", seeds=SEEDS, **options)


def returns_of(*arguments, **options):
    return played(*arguments, **options).episodes["return"].tolist()


@pytest.mark.parametrize("algorithm", ["A2C", "SAC"])
def test_a_saved_model_that_learnt_behind_a_normalizer_gets_its_statistics_or_is_refused(algorithm):
    envs = VecNormalize(DummyVecEnv([pendulum]))
    model = getattr(baselines, algorithm)("MlpPolicy", envs, **small()).learn(110)
    model.save("Pendulum-v1.zip")
    envs.save("statistics.pkl")
    expected = own_returns(model, frozen(envs))
    with pytest.raises(tickgap.InputError, match="learnt behind VecNormalize, so give its saved statistics"):
        played("Pendulum-v1.zip")
    assert returns_of("Pendulum-v1.zip,normalize=statistics.pkl") == expected
    assert returns_of("Pendulum-v1.zip,normalize=statistics.pkl", batch=3) == expected
    assert returns_of(tickgap.Policy(type(model).load("Pendulum-v1.zip"), normalize=envs)) == expected
    assert returns_of("Pendulum-v1.zip,normalize=none") != expected
    Path("Pendulum-v1").mkdir()
    Path("statistics.pkl").rename("Pendulum-v1/vecnormalize.pkl")
    assert returns_of("Pendulum-v1.zip") == expected


@pytest.mark.parametrize("kind", [baselines.PPO, baselines.TD3, contrib.CrossQ, contrib.TQC, contrib.RecurrentPPO])
def test_a_saved_model_that_learnt_on_raw_observations_plays_on_them(kind):
    on_policy = {"n_steps": 64} if "PPO" in kind.__name__ else {}
    model = kind("MlpLstmPolicy" if kind is contrib.RecurrentPPO else "MlpPolicy", pendulum(), **small(), **on_policy)
    model.learn(64).save("model.zip")
    assert returns_of("model.zip") == own_returns(model, DummyVecEnv([pendulum]))


@pytest.mark.parametrize("order", ["stack", "normalize, then stack", "stack, then normalize"])
def test_a_model_that_learnt_on_stacked_frames_gets_them(order):
    envs, normalizer = DummyVecEnv([pendulum]), None
    for wrapper in order.split(", then "):
        envs = VecFrameStack(envs, 3) if wrapper == "stack" else (normalizer := VecNormalize(envs))
    model = baselines.A2C("MlpPolicy", envs, **small()).learn(100)
    model.save("model.zip")
    if normalizer:
        frozen(normalizer).save("statistics.pkl")
    assert returns_of(f"model.zip{',normalize=statistics.pkl' if normalizer else ''}") == own_returns(model, envs)


def test_a_masked_model_gets_the_scenes_masks_or_is_refused():
    def cartpole():
        return gymnasium.make("CartPole-v1")

    def masked():
        return ActionMasker(cartpole(), lambda env: np.array([-1, 1]) * env.unwrapped.state[2:].sum() > -0.01)

    model = contrib.MaskablePPO("MlpPolicy", masked(), n_steps=64, **small()).learn(64)
    model.save("model.zip")
    expected = own_returns(model, DummyVecEnv([masked]), evaluate_masked)
    assert returns_of("model.zip", masked, 0) == expected != own_returns(model, DummyVecEnv([cartpole]))
    with pytest.raises(tickgap.InputError, match="no action_masks"):
        played("model.zip", cartpole, 0)


def test_a_saved_model_that_learnt_with_hindsight_replay_plays():
    def bits():
        return BitFlippingEnv(2, max_steps=6)

    buffer = {"replay_buffer_class": baselines.HerReplayBuffer, "buffer_size": 1000, "learning_starts": 20}
    model = baselines.DQN("MultiInputPolicy", bits(), **buffer, **small()).learn(60)
    model.save("model.zip")
    assert returns_of("model.zip", bits, 0) == own_returns(model, DummyVecEnv([bits]))
