"""Episodes that are played together: vector scenes, batched policies and suites."""

from pathlib import Path

import gymnasium
import numpy as np
import pytest
import tickgap

RUN = {"tick": "20ms", "idle": 0, "schedule": "iid:40%", "seeds": range(5, 12)}
GAINS = np.array([0, 0, 1, 0.1], np.float32)


class Telling(gymnasium.Wrapper):
    def step(self, action):
        seen, reward, terminated, truncated, _ = self.env.step(action)
        info = {"angle": float(seen[2]), "cart": {"place": float(seen[0])}}
        return seen, reward, terminated, truncated, {**info, **({"fell": True} if terminated else {})}


def single():
    return Telling(gymnasium.make("CartPole-v1", max_episode_steps=130))


def balance(seen):
    return (seen @ GAINS > 0) * 1


def episodes_of(scene, policy=balance, **options):
    table = tickgap.play(scene=scene, policy=policy, **{**RUN, **options}).episodes
    return table[sorted(set(table) - {"arm"})].fillna("missing").to_dict("records")


@pytest.fixture(autouse=True)
def project(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


@pytest.mark.parametrize("mode", list(gymnasium.vector.AutoresetMode))
def test_a_vector_scene_gives_the_episodes_and_counts_of_its_single_ones_under_every_autoreset_mode(mode):
    def vector():
        return gymnasium.vector.SyncVectorEnv([single] * 3, autoreset_mode=mode)

    expected = episodes_of(single, metric="cart.place.max")
    assert len({row["ticks"] for row in expected}) > 2
    assert episodes_of(vector, metric="cart.place.max") == expected
    assert episodes_of(vector, tickgap.Policy(balance, batched=True), metric="cart.place.max") == expected


def test_a_simulator_of_tensors_gets_and_gives_tensors():
    torch = pytest.importorskip("torch")

    class Tensors:
        num_envs = 4

        def __init__(self):
            self.envs = gymnasium.make_vec("CartPole-v1", 4, "sync")
            self.action_space, self.single_action_space = self.envs.action_space, self.envs.single_action_space

        def reset(self, seed):
            return {"policy": torch.as_tensor(self.envs.reset(seed=seed)[0])}, {}

        def step(self, actions):
            seen, *flags = map(torch.as_tensor, self.envs.step(actions.numpy())[:4])
            return {"policy": seen}, *flags, {"log": {"mean": torch.tensor(1.0)}}

    def policy(seen):
        return (seen["policy"] @ torch.as_tensor(GAINS) > 0).long()

    expected = episodes_of("gym:CartPole-v1")
    assert episodes_of(Tensors, tickgap.Policy(policy, batched=True)) == episodes_of(Tensors, policy) == expected


def test_a_vector_scene_that_takes_its_seed_as_it_is_made_is_made_for_each_block():
    class Fixed(gymnasium.vector.VectorWrapper):
        def __init__(self, seed):
            super().__init__(gymnasium.vector.SyncVectorEnv([single] * 3))
            self.first = seed

        def reset(self):
            return self.env.reset(seed=self.first)

    assert episodes_of(Fixed) == episodes_of(single)


def test_a_vector_scene_refuses_a_policy_with_one_state_for_all():
    class Remembering:
        def reset(self):
            pass

        def __call__(self, seen):
            return 0

    with pytest.raises(tickgap.InputError, match="keeps one state for all"):
        episodes_of(lambda: gymnasium.make_vec("CartPole-v1", 3), Remembering())


def test_a_batch_that_is_another_policy_than_the_one_beside_it_is_refused():
    source = "policy = lambda seen: int(seen[2] > 0)\npolicy_batch = lambda seen: (seen[:, {}] > 0) * 1"
    Path("same.py").write_text(source.format(2))
    Path("other.py").write_text(source.format(3))
    assert episodes_of(single, "same.py")
    with pytest.raises(tickgap.InputError, match="policy_batch and policy answer"):
        episodes_of(single, "other.py")


@pytest.mark.parametrize(
    ("single_one", "need"),
    [
        ("seen = []\nobserve = seen.append\npolicy = lambda _: len(seen) % 2", "observe every tick"),
        ("policy = lambda seen, timing: timing.tick % 2", "take timing"),
    ],
)
def test_a_batch_that_would_drop_a_hook_or_timing_is_not_used(single_one, need):
    Path("both.py").write_text(f"{single_one}\npolicy_batch = lambda seen: 1 / 0")
    assert any(need in warning for warning in tickgap.play(scene=single, policy="both.py", **RUN).warnings)


def test_the_tasks_of_a_suite_share_one_process_and_one_copy_of_the_model():
    Path("policy.py").write_text("open('loads', 'a').write('x')\npolicy = lambda seen: 0")
    scenes = ["gym:CartPole-v1", "gym:MountainCar-v0", "gym:FrozenLake-v1"]
    tickgap.play(scene=scenes, policy="policy.py", threads=1, **RUN)
    assert Path("loads").read_text() == "x"
