import inspect
from types import SimpleNamespace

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


class Smoothing:
    """Forgets its last action only when it is reset."""

    def reset(self):
        self.last = 0.0

    def __call__(self, seen):
        self.last = 0.9 * self.last - 0.1 * float(seen[2])
        return [self.last]


def test_an_object_is_reset_for_each_episode_in_memory_and_in_a_file(tmp_path):
    def start():
        policy = Smoothing()
        policy.reset()
        return lambda seen: np.float32(policy(seen))

    file = tmp_path / "smoothing.py"
    file.write_text(f"{inspect.getsource(Smoothing)}\npolicy = Smoothing()")
    assert played_returns(Smoothing()) == played_returns(file) == own_returns(start)


def test_a_module_plays_in_eval_mode_and_is_put_back_as_it_was():
    torch = pytest.importorskip("torch")

    class Network(torch.nn.Sequential):
        def forward(self, seen):
            return super().forward(torch.as_tensor(seen)).detach().numpy()

    network = Network(torch.nn.Linear(3, 8), torch.nn.Dropout(), torch.nn.Linear(8, 1), torch.nn.Tanh().eval())
    played = played_returns(network)
    assert [part.training for part in network] == [True, True, True, False]
    assert played == own_returns(network.eval)


class Echo(gymnasium.Env):
    """Scores each action by its size, and never ends an episode by itself."""

    observation_space = gymnasium.spaces.Box(0, 100, (1,))
    action_space = gymnasium.spaces.Box(-1, 1, (1,))
    _max_episode_steps = 10

    def reset(self, seed=None, options=None):
        self.seed, self.ticks = seed, 0
        return np.zeros(1, np.float32), {}

    def step(self, action):
        self.ticks += 1
        size = float(action["arm"][0] if isinstance(action, dict) else action[0])
        info = {"task": 4, "height": -((self.ticks - 3) ** 2), "arm": {"force": self.ticks}}
        return np.float32([self.ticks]), size, False, False, {**info, **({"time": 5} if self.seed else {})}


def in_echo(policy=lambda seen: [0.5], scene=Echo, **options):
    return tickgap.play(scene=scene, policy=policy, **{**RUN, **options})


def test_a_chunk_may_be_a_dict_of_arrays():
    class Parts(Echo):
        action_space = gymnasium.spaces.Dict({"arm": Echo.action_space})

    policy = tickgap.Policy(lambda seen: tickgap.Chunk({"arm": np.array([[0.25], [0.5]])}), execute=2)
    assert in_echo(policy, Parts, idle={"arm": [0]}, on_skip="idle").episodes["return"].tolist() == [3.75] * 3


def test_an_action_outside_the_bounds_is_passed_on_and_counted():
    result = in_echo(lambda seen: [3.0 if seen[0] < 2 else 0.0])
    assert result.episodes["return"].tolist() == [6] * 3
    assert any("On 20% of the ticks" in warning for warning in result.warnings)
    for action in ([np.nan], [0, 0]):
        with pytest.raises(tickgap.InputError, match="outside the action space"):
            in_echo(lambda seen: action)  # noqa: B023


def test_an_episode_ends_at_the_scenes_own_limit_or_the_given_one():
    assert [in_echo(max_ticks=limit)["totals"]["ticks"] for limit in (None, 4, 12)] == [30, 12, 36]


@pytest.mark.parametrize(
    ("metric", "score"), [("height.max", 0), ("height.min", -49), ("arm.force", 55), ("arm.force.last", 10)]
)
def test_extremes_and_nested_keys_are_metrics(metric, score):
    assert in_echo(metric=metric)["metrics"][metric]["estimate"] == score


def test_a_reading_that_some_episodes_lack_is_refused_as_a_metric_and_blank_in_the_table():
    with pytest.raises(tickgap.InputError, match=r"reported no time in 1 of 3 episodes \(1 of 3 of"):
        in_echo(metric="time.last")
    assert in_echo().episodes["time.last"].isna().tolist() == [True, False, False]


def test_a_numeric_task_in_info_makes_no_suite():
    class Tasks(Echo):
        def step(self, action):
            return *super().step(action)[:4], {"task": self.seed % 2}

    episodes = tickgap.split(scene=Tasks, policy=lambda seen: [1], **{**RUN, "schedule": "fixed:200ms"}).episodes
    assert set(episodes["task"]) == {0, 10}
    assert "tasks" not in tickgap.analyze(episodes).to_dict()


def test_behind_a_frozen_reward_normalizer_the_raw_reward_is_scored():
    def scene(is_frozen=True):
        env = gymnasium.wrappers.NormalizeReward(Echo())
        env.return_rms.var, env.update_running_mean = 100.0, not is_frozen
        return env

    assert in_echo(scene=scene).episodes["return"].tolist() == [5] * 3
    with pytest.raises(tickgap.InputError, match=r"NormalizeReward .* leave it out"):
        in_echo(scene=lambda: scene(is_frozen=False))


@pytest.mark.parametrize(
    ("parts", "message"),
    [
        ({"possible_agents": [], "action_space": print}, "PettingZoo"),
        ({"action_spec": print, "observation_spec": print}, "Shimmy"),
    ],
)
def test_another_interface_is_refused_by_name(parts, message):
    with pytest.raises(tickgap.InputError, match=message):
        in_echo(scene=lambda: SimpleNamespace(**parts))
