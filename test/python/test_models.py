import gymnasium
import numpy as np
import pytest
import tickgap

RUN = {"tick": "50ms", "idle": [0], "lag": 0, "schedule": "none", "seeds": range(3)}


def pendulum():
    return gymnasium.make("Pendulum-v1", max_episode_steps=40)


def own_returns(start):
    returns = []
    for seed in RUN["seeds"]:
        env, decide = pendulum(), start()
        (seen, _), total, is_over = env.reset(seed=seed), 0, False
        while not is_over:
            seen, reward, _, is_over, _ = env.step(decide(seen))
            total += reward
        returns.append(total)
    return returns


def played_returns(policy):
    return tickgap.play(scene=pendulum, policy=policy, **RUN).episodes["return"].tolist()


def test_a_model_that_learnt_behind_a_normalizer_in_real_time_plays_with_both():
    baselines = pytest.importorskip("stable_baselines3")
    from stable_baselines3.common.vec_env import SubprocVecEnv, VecNormalize

    def late():
        return tickgap.RealTime(pendulum(), schedule="none", tick="50ms", idle=[0], lag=0, memory=1)

    envs = VecNormalize(SubprocVecEnv([late] * 2, start_method="fork"))
    model = baselines.PPO("MlpPolicy", envs, n_steps=64, seed=0).learn(128)
    envs.close()

    def start():
        last = [np.zeros(1, np.float32)]

        def decide(seen):
            last.append(model.predict(envs.normalize_obs(np.append(seen, last[-1])), deterministic=True)[0])
            return last[-1]

        return decide

    assert played_returns(tickgap.Policy(model, memory=1)) == own_returns(start)


def test_a_recurrent_model_keeps_its_state_within_an_episode():
    model = pytest.importorskip("sb3_contrib").RecurrentPPO("MlpLstmPolicy", pendulum(), seed=0)

    def start():
        states = [None]

        def decide(seen):
            action, states[0] = model.predict(seen, state=states[0], deterministic=True)
            return action

        return decide

    assert played_returns(model) == own_returns(start)


@pytest.mark.filterwarnings("ignore:This LeRobot policy")
def test_a_lerobot_policy_plays_its_queue_as_its_own_loop_does():
    pytest.importorskip("lerobot")
    import torch
    from lerobot.configs.types import FeatureType, PolicyFeature
    from lerobot.policies.act.configuration_act import ACTConfig
    from lerobot.policies.act.modeling_act import ACTPolicy

    inputs = {"observation.state": FeatureType.STATE, "observation.environment_state": FeatureType.ENV}
    config = ACTConfig(
        input_features={key: PolicyFeature(kind, (3,)) for key, kind in inputs.items()},
        output_features={"action": PolicyFeature(FeatureType.ACTION, (1,))},
        **{"chunk_size": 8, "n_action_steps": 6, "dim_model": 32, "n_heads": 2, "dim_feedforward": 32, "device": "cpu"},
    )
    torch.manual_seed(0)
    model = ACTPolicy(config).eval()

    def start():
        model.reset()
        return lambda seen: model.select_action(dict.fromkeys(inputs, torch.tensor(seen)[None]))[0].numpy()

    assert played_returns(model) == own_returns(start)
