import pickle
import random
from pathlib import Path

import gymnasium
import numpy as np
import pytest
import tickgap
from gymnasium.utils.env_checker import check_env

TIMING = {"tick": "50ms", "idle": [0.25], "lag": 1}


def pendulum(steps=200):
    return gymnasium.make("Pendulum-v1", max_episode_steps=steps)


def late(env=None, **options):
    return tickgap.RealTime(env or pendulum(), **{"schedule": "iid:40%", "memory": 2, **TIMING, **options})


def steer(seen):
    return np.tanh([seen @ np.cos(np.arange(len(seen)))])


def return_of(env, seed):
    (seen, _), total, ticks, is_over = env.reset(seed=seed), 0, 0, False
    while not is_over:
        seen, reward, _, is_over, info = env.step(steer(seen))
        total, ticks = total + reward, ticks + info["ticks"]
    return total, ticks


@pytest.mark.parametrize("trial", range(14))
def test_returns_equal_those_of_play_on_random_schedules(trial, tmp_path, monkeypatch):
    draw = random.Random(trial)
    monkeypatch.chdir(tmp_path)
    latencies = [draw.lognormvariate(4.5, 0.8) for _ in range(300)]
    Path("log.csv").write_text("latency_ms\n" + "\n".join(map(str, latencies)))
    schedule = [
        f"iid:{draw.randint(1, 80)}%",
        f"bursty:{draw.randint(1, 60)}%,run=4",
        f"fixed:{draw.randint(1, 400)}ms,inflight={draw.randint(1, 3)}",
        f"log.csv,inflight=3,timeout=300ms,overtake={trial // 7}",
        (latencies, "ms"),
        f"skip:{draw.randint(1, 50)}",
        "paused",
    ][trial % 7]
    rules = {"lag": draw.randint(0, 3), "on_skip": draw.choice(["repeat", "idle"]), "observation_delay": trial % 3}
    steps, memory = draw.choice([200, 512, 1700]), draw.randint(trial % 7 in (2, 3), 3)
    options = {**TIMING, **rules, "schedule": schedule}
    env = late(pendulum(steps), **options, memory=memory)
    played = tickgap.play(
        scene=lambda: pendulum(steps), policy=tickgap.Policy(steer, memory=memory), seeds=range(4), **options
    )
    expected = [(pytest.approx(total, rel=1e-12), steps) for total in played.episodes["return"]]
    assert [return_of(env, seed) for seed in range(4)] == expected


def test_memory_holds_only_answers_that_have_arrived():
    env = late(schedule="fixed:150ms,inflight=3", memory=2)
    env.reset(seed=0)
    seen = [env.step(np.float32([step / 8]))[0][-2:].tolist() for step in range(-1, -5, -1)]
    assert seen == [[0.25, 0.25], [0.25, 0.25], [-0.125, 0.25], [-0.25, -0.125]]


def with_picture():
    space = gymnasium.spaces.Box(0, 255, (40, 40, 3), np.uint8)
    return gymnasium.wrappers.TransformObservation(gymnasium.make("CartPole-v1"), lambda _: space.low.copy(), space)


@pytest.mark.filterwarnings("ignore::UserWarning")
@pytest.mark.parametrize("memory", [0, 2])
@pytest.mark.parametrize(
    ("make", "idle"), [(pendulum, [0]), (with_picture, 0), (lambda: gymnasium.make("FrozenLake-v1"), 1)]
)
def test_it_passes_both_checkers(make, idle, memory):
    env = late(make(), idle=idle, memory=memory)
    assert (env.observation_space == env.env.observation_space) == (memory == 0)
    check_env(env, skip_render_check=True)
    pytest.importorskip("stable_baselines3.common.env_checker").check_env(env)


def test_resets_without_a_seed_draw_their_schedules_from_the_environment():
    def gaps(env):
        env.reset()
        return [env.step(np.zeros(1))[4]["ticks"] for _ in range(30)]

    one, other = late(), pickle.loads(pickle.dumps(late()))
    for env in (one, other):
        env.reset(seed=5)
    first = gaps(one)
    assert gaps(other) == first
    assert gaps(one) != first


def test_vector_environments_agree_across_processes():
    def rewards(envs):
        envs.reset(seed=3)
        found = [envs.step(np.ones((2, 1)))[1].tolist() for _ in range(300)]
        envs.close()
        return found

    makers = [lambda: late(schedule=([30, 90, 170] * 50, "ms"))] * 2
    assert rewards(gymnasium.vector.SyncVectorEnv(makers)) == rewards(gymnasium.vector.AsyncVectorEnv(makers))


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"schedule": "soon"}, "is unknown"),
        ({"idle": 9}, "outside the action space"),
        ({"tick": 20}, "20ms"),
        ({"lag": -1}, "lag"),
    ],
)
def test_bad_timing_is_refused_at_once(options, message):
    with pytest.raises(tickgap.InputError, match=message):
        late(**options)


@pytest.mark.parametrize(
    ("rules", "client"),
    [
        ({"on_skip": "idle"}, {}),
        ({"on_skip": "keep:0", "period": "100ms"}, {"execute": 2}),
        ({"on_skip": lambda last: last / 2}, {"ensemble": 0.1, "every": 3}),
    ],
)
def test_returns_equal_those_of_play_with_chunks_clients_and_periods(rules, client):
    def plan(seen):
        return np.tanh(np.outer(np.arange(4), seen[2:]))

    options = {**TIMING, **rules, "schedule": "bursty:50%,run=5"}
    policy = tickgap.Policy(lambda seen: tickgap.Chunk(plan(seen)), **client)
    [expected] = tickgap.play(scene=pendulum, policy=policy, seeds=range(1), **options).episodes["return"]
    env = late(**options, **client, chunk=4, memory=0)
    assert env.action_space.shape == (4, 1)
    (seen, _), total, is_over = env.reset(seed=0), 0, False
    while not is_over:
        seen, reward, _, is_over, _ = env.step(plan(seen))
        total += reward
    assert total == pytest.approx(expected, rel=1e-12)


class Noting(gymnasium.Wrapper):
    def reset(self, **keywords):
        self.played = []
        return super().reset(**keywords)

    def step(self, action):
        self.played.append(float(action[0]))
        return *super().step(action)[:4], {"cost": 2, "hit": len(self.played) == 2, "name": "a"}


def test_a_waiting_function_is_given_the_action_of_the_tick_before():
    env = late(Noting(pendulum()), schedule="fixed:150ms", on_skip=lambda last: last / 2, memory=0)
    env.reset(seed=0)
    for action in (1, 2):
        env.step(np.float32([action]))
    assert env.env.played == [0.125, 0.0625, 0.03125, 1, 0.5, 0.25]


def test_info_is_summed_over_the_ticks_of_a_step():
    env = late(Noting(pendulum()), schedule="fixed:150ms")
    env.reset(seed=0)
    info = {"cost": 6, "cost.last": 2, "hit": True, "hit.last": False, "name": "a", "ticks": 3}
    assert env.step(np.zeros(1))[4] == info
