"""The controller plays what the emulator scores, and keeps a robot safe from its policy."""

import json
import os
import random
import subprocess
import sys
import threading
import time
import tracemalloc
from pathlib import Path

import gymnasium
import numpy as np
import pytest
import tickgap

TICKS = 60


class Tape(gymnasium.Env):
    """It shows its tick and its latest action, and keeps every episode's actions."""

    action_space = gymnasium.spaces.Box(-9, 9, (2,), np.float32)
    observation_space = gymnasium.spaces.Box(-99, 99, (3,), np.float32)

    def __init__(self):
        self.episodes = []

    def reset(self, seed=None, options=None):
        self.episodes.append([])
        return np.zeros(3, np.float32), {}

    def step(self, action):
        played = self.episodes[-1]
        played.append(action.tolist())
        seen = np.array([len(played), *action], np.float32)
        return seen, float(action.sum()), False, len(played) == TICKS, {}


class Reader:
    """Its answer depends on all that a policy can be told."""

    def __init__(self, length, has_hook):
        self.length, self.total = length, 0.0
        if has_hook:
            self.observe = lambda seen: setattr(self, "total", self.total + float(seen[0] + seen[1]))

    def __call__(self, seen, timing):
        known = [*seen, self.total, timing.tick, timing.delay or 0, *timing.action, len(timing.pending)]
        phase = np.dot(np.arange(1, len(known) + 1), known) + sum(float(each[0]) for each in timing.pending)
        rows = np.sin(phase + np.arange(2 * (self.length or 1))).reshape(-1, 2).astype(np.float32)
        return tickgap.Chunk(rows) if self.length else rows[0]


class FakeClock:
    """The loop's thread sets the time. A call ends at once, but reads the clock as it will be after its latency."""

    def __init__(self):
        self.now_s, self.latency_s = 0.0, 0.0

    def __call__(self):
        return self.now_s + (0 if threading.current_thread() is threading.main_thread() else self.latency_s)


def on_fake_clock(policy, latencies_ms, lag, observation_delay, **settings):
    clock, env = FakeClock(), Tape()
    timing = {"tick": "10ms", "idle": [0.5, -0.5], "lag": lag, "observation_delay": observation_delay}
    with tickgap.Controller(policy, **timing, **settings, patience="100s", clock=clock) as controller:
        controller.reset(1)
        seen, sent = [env.reset()[0]], list(controller._recording.actions)
        for tick in range(TICKS):
            clock.now_s, clock.latency_s = (
                tick / 100,
                latencies_ms[controller.stats.requests % len(latencies_ms)] / 1000,
            )
            sent.append(controller.step(seen[max(0, tick - observation_delay)]))
            while any(call.outcome is None for call in controller._online.pending):
                time.sleep(0)
            seen.append(env.step(sent[tick])[0])
    return env.episodes[-1]


@pytest.fixture(scope="module")
def forecaster(tmp_path_factory):
    run = {"scene": Tape, "tick": "10ms", "idle": [0, 0], "schedule": "fixed:30ms", "seeds": range(2), "ticks": 600}
    out = tmp_path_factory.mktemp("forecaster") / "tape.safetensors"
    return tickgap.forecast(**run, policy=lambda seen: np.sin(seen[:2]), out=out).policy.forecast


def draw_case(draw, forecaster):
    length = draw.choice([0, 0, 1, 3, 8, 14])
    clients = [{}, {"every": draw.randint(2, 5)}, {"hold": 2}, {"stale": 3}]
    if length:
        clients += [{"execute": draw.randint(1, 6)}, {"blend": 0.6}, {"ensemble": 0.2}]
        clients += [{"align": "elapsed"}, {"align": "start", "every": 3}]
    else:
        clients += [{"memory": 2}, {"queue": 3, "execute": 2}]
    client = draw.choice(clients)
    requests = {"pad": draw.choice([None, None, "35ms"]), "timeout": draw.choice([None, None, "45ms"])}
    if not client.keys() & {"every", "execute"} and draw.random() < 0.5:
        requests.update(inflight=draw.randint(2, 4), overtake=int(draw.random() < 0.5))
    has_hook = draw.random() < 0.3
    if "memory" not in client and "inflight" not in requests and draw.random() < 0.4:
        can_roll_out = not (length or has_hook or client.keys() & {"hold", "stale", "queue"})
        client = {**client, "forecast": forecaster, "rollout": draw.choice([None, 3]) if can_roll_out else None}
    # The emulator does not call a policy for an answer that is lost, so one that keeps state would differ.
    if client.keys() & {"hold", "stale"} or (has_hook and "forecast" in client):
        requests.update(timeout=None, overtake=0)
    rules = {
        "on_skip": draw.choice(["repeat", "idle", "keep:-1", lambda last: last / 2]),
        "period": draw.choice([None, None, "20ms", "30ms"]),
        "lag": draw.choice([1, 1, 1, 3]),
        "observation_delay": draw.choice([0, 0, 2]),
    }
    policy = tickgap.Policy(lambda seed: Reader(length, has_hook), **client)
    latencies_ms = [draw.choice([4, 17, 26, 33, 58, 91]) for _ in range(4)] + [12]
    return policy, latencies_ms, {key: value for key, value in requests.items() if value}, rules


def emulated(policy, latencies_ms, requests, rules):
    env, schedule = Tape(), tickgap.Latencies(latencies_ms, "ms", order="replay", above="0ms", **requests)
    shown = tickgap.play(
        scene=lambda: env, policy=policy, schedule=schedule, tick="10ms", idle=[0.5, -0.5], seeds=range(1, 2), **rules
    )
    [total] = shown.episodes["return"]
    return next(
        played for played in env.episodes if len(played) == TICKS and np.isclose(np.sum(played), total, atol=1e-4)
    )


@pytest.mark.filterwarnings("error::RuntimeWarning")
def test_on_a_fake_clock_it_equals_play_action_for_action(forecaster):
    # The emulator starts a log at an offset that the seed draws, which the first answer's tick shows.
    probe = emulated(lambda seen: np.ones(2, np.float32), [10, 20, 30, 40, 50], {}, {})
    offset = probe.index([1, 1]) - 1
    for number in range(int(os.environ.get("TICKGAP_TEST_CASES", 150))):
        policy, latencies_ms, requests, rules = draw_case(random.Random(number), forecaster)
        played = on_fake_clock(policy, latencies_ms[offset:] + latencies_ms[:offset], **requests, **rules)
        assert played == emulated(policy, latencies_ms, requests, rules), (number, policy, requests, rules)


def run(controller, ticks, seen=0):
    actions = []
    for _ in range(ticks):
        actions.append(controller.step(seen))
        time.sleep(0.002)
    return actions


@pytest.mark.filterwarnings("ignore:The control loop")
@pytest.mark.parametrize("fault", ["raise", "nan", "inf", "shape", "exit"])
def test_a_policy_that_fails_never_reaches_the_robot_and_step_raises_in_the_end(fault):
    answers = [[1.0, 2.0]]

    def policy(seen):
        if answers:
            return answers.pop()
        if fault == "exit":
            sys.exit(1)
        return 1 / 0 if fault == "raise" else [0.0] if fault == "shape" else [float(fault), 0.0]

    controller, played = tickgap.Controller(policy, tick="2ms", idle=[0, 0], on_skip="keep:-1", patience="0.3s"), []
    with pytest.warns(RuntimeWarning, match="failed"), pytest.raises(tickgap.NoAnswerError) as raised:
        while True:
            played += run(controller, 1)
    assert raised.value.__cause__ is not None
    assert {tuple(action) for action in played} == {(0, 0), (1, 2), (0, 2)}


@pytest.mark.filterwarnings("ignore:The control loop")
def test_a_hung_call_blocks_nothing_and_its_answer_is_dropped_by_reset():
    release = threading.Event()
    controller = tickgap.Controller(lambda seen: release.wait() and seen, tick="2ms", idle=0, patience="60s")
    assert run(controller, 20, seen=1) == [0] * 20
    controller.reset()
    release.set()
    assert set(run(controller, 100, seen=2)) == {0, 2}


@pytest.mark.filterwarnings("ignore:The control loop")
def test_a_retry_goes_out_beside_a_call_that_hangs():
    calls = []

    def policy(seen):
        calls.append(seen)
        return threading.Event().wait(60) if len(calls) == 1 else 7

    controller = tickgap.Controller(policy, tick="2ms", idle=0, timeout="40ms")
    assert run(controller, 100)[-1] == 7 and controller.stats.failures >= 1


@pytest.mark.parametrize("real_tick_s", [0.005, 0.03])
def test_it_notices_a_loop_that_is_too_fast_or_too_slow(real_tick_s):
    clock = FakeClock()
    controller = tickgap.Controller(lambda seen: 1, tick="10ms", idle=0, clock=clock, patience="60s")
    with pytest.warns(RuntimeWarning, match=f"{1000 * real_tick_s:g} ms on average"):
        for tick in range(51):
            clock.now_s = tick * real_tick_s
            controller.step(0)


@pytest.mark.filterwarnings("ignore:The control loop")
def test_memory_stays_bounded(monkeypatch):
    monkeypatch.setattr("tickgap.clocked.KEPT_LATENCIES", 100)
    policy = tickgap.Policy(lambda seen: tickgap.Chunk(np.ones((8, 2))), ensemble=0.1)
    controller, sizes = tickgap.Controller(policy, tick="1ms", idle=[0, 0], on_skip="idle", patience="60s"), []
    tracemalloc.start()
    for _ in range(2):
        for _ in range(3000):
            controller.step(np.zeros(100))
            time.sleep(0)
        sizes.append(tracemalloc.get_traced_memory()[0])
    tracemalloc.stop()
    assert controller.stats.requests > 300 and sizes[1] - sizes[0] < 30_000


@pytest.mark.parametrize(
    ("given", "words"),
    [
        ({"tick": 0.02}, "with its unit"),
        ({"lag": 0}, "from 1"),
        ({"period": "30ms"}, "whole multiple"),
        ({"on_skip": "keep:5"}, "components"),
        ({"on_skip": "hold"}, "repeat, idle"),
        ({"inflight": 2, "policy": tickgap.Policy(abs, execute=2)}, "does not go with"),
        ({"policy": tickgap.Policy(abs, execute=2, blend=0.5)}, "do not go together"),
        ({"idle": 0, "policy": tickgap.Policy(abs, memory=1)}, "action_space"),
    ],
)
def test_bad_settings_are_refused_before_the_first_step(given, words):
    with pytest.raises(tickgap.InputError, match=words):
        tickgap.Controller(**{"policy": abs, "tick": "20ms", "idle": [0, 0], **given})


def test_it_needs_neither_node_nor_gymnasium_and_its_record_is_a_latency_log(tmp_path):
    log = tmp_path / "requests.jsonl"
    program = f"""
import sys, time
sys.modules["gymnasium"] = None
import numpy, tickgap
def policy(seen):
    time.sleep(0.012)
    return seen[:2] + 1
with tickgap.Controller(tickgap.Policy(policy, memory=1), tick="5ms", idle=[0, 0], record={str(log)!r}) as controller:
    for _ in range(100):
        action = controller.step(numpy.zeros(3))
        time.sleep(0.005)
print(action.tolist())
"""
    done = subprocess.run(
        [sys.executable, "-c", program], env={**os.environ, "PATH": ""}, capture_output=True, text=True
    )
    assert done.stdout == "[1.0, 1.0]\n", done.stderr
    run = {"scene": "gym:CartPole-v1", "tick": "5ms", "idle": 0, "policy": lambda seen: 0, "seeds": range(2)}
    assert tickgap.play(**run, schedule=log)["skippedShare"] > 0.5
    with pytest.raises(tickgap.InputError, match="serves as a latency log"):
        tickgap.fidelity(log)


def balance(seen):
    if threading.current_thread() is not threading.main_thread():
        time.sleep(0.008)
    return int(seen @ [0, 0, 1, 0.3] > 0)


LIVE = {"scene": "gym:CartPole-v1", "tick": "5ms", "idle": 0, "max_ticks": 60, "seeds": range(6)}


@pytest.mark.parametrize(
    "given", [{}, {"requests": "inflight=3,pad=15ms", "observation_delay": 1}, {"impose": "fixed:20ms", "lag": 2}]
)
def test_live_episodes_replay_and_a_wrong_lag_fails_the_gate(given, tmp_path):
    result = tickgap.live(**LIVE, **given, policy=balance, out=tmp_path)
    assert result["fidelity"]["policies"]["balance"]["matched"] == 6
    assert result["arms"][0]["loop"]["waitedShare"] > 0.03 and "predicts" in result.verdict
    [recording] = tmp_path.glob("live-*.jsonl")
    wrong = tickgap.fidelity(recording, policy=balance, lag=given.get("lag", 1) + 1)
    assert not wrong.passed and {each["cause"] for each in wrong["mismatches"]} == {"timing"}
    played = tickgap.play(
        **LIVE, policy=balance, schedule=f"recorded:{recording}", **({"lag": 2} if "lag" in given else {})
    )
    assert "requests" in given or played.episodes["return"].tolist() == result.episodes["return"].tolist()


def test_a_prediction_that_fails_names_a_cause(tmp_path):
    def fickle(seen):
        return 0 if threading.current_thread() is not threading.main_thread() else int(seen @ [0, 0, 1, 0.5] > 0)

    result = tickgap.live(**{**LIVE, "seeds": range(12)}, policy=fickle, out=tmp_path)
    assert result["predictions"]["fickle"]["held"] is False and not result.passed
    assert "did not hold" in result.verdict and result["predictions"]["fickle"]["cause"] in result.verdict


def test_a_scene_and_a_policy_that_draw_from_global_generators_replay(tmp_path):
    class Windy(Tape):
        def step(self, action):
            return super().step(action + np.random.normal())

    def sampler(seen):
        return tickgap.Chunk(np.full((4, 2), random.random()) + seen[1] / 9)

    run = {"tick": "2ms", "idle": [0, 0], "on_skip": "idle", "seeds": range(3), "out": tmp_path}
    assert tickgap.live(scene=Windy, policy=tickgap.Policy(sampler, blend=0.5), **run).passed


def test_an_episode_of_a_users_own_loop_goes_through_the_gate(tmp_path):
    env, total, is_over = gymnasium.make("CartPole-v1", max_episode_steps=40), 0, False
    with tickgap.Controller(tickgap.Policy(balance, every=3), tick="5ms", idle=0) as controller:
        seen, _ = env.reset(seed=4)
        controller.reset(4)
        while not is_over:
            seen, reward, *ends, _ = env.step(controller.step(seen))
            total, is_over = total + reward, any(ends)
            time.sleep(0.005)
        controller.save_episode(tmp_path / "own.jsonl", total)
    assert json.loads((tmp_path / "own.jsonl").read_text())["version"] == 2
    assert tickgap.fidelity(tmp_path / "own.jsonl", scene=lambda: env, policy=balance).passed


def test_the_page_on_deploying_runs(tmp_path):
    page = (Path(__file__).parents[2] / "docs/deploy.md").read_text()
    blocks = [block.split("```")[0] for block in page.split("```python\n")[1:]]
    done = subprocess.run([sys.executable, "-c", "\n".join(blocks)], cwd=tmp_path, capture_output=True, text=True)
    assert "check passed" in done.stdout, done.stderr


def test_the_switch_is_a_command_of_the_package():
    run = {
        "scene": "gym:CartPole-v1",
        "tick": "20ms",
        "idle": 0,
        "schedule": "none",
        "seeds": range(3),
        "max_ticks": 50,
    }
    result = tickgap.switch(
        **run, policy=lambda seen: 0, thinker=lambda seen: int(seen[2] > 0), think_time="20ms", scan="20ms"
    )
    assert result["plan"]["command"] == "switch" and len(result.episodes) > 3
