"""A run loses no result, and leaves its caller's process as it was."""

import os
import subprocess
import sys
import tempfile
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import gymnasium
import numpy as np
import pytest
import tickgap

RUN = {"tick": "20ms", "idle": 0, "schedule": "fixed:60ms", "seeds": range(1, 7)}


def cartpole(render_mode=None):
    return gymnasium.make("CartPole-v1", render_mode=render_mode)


def shaky(seen):
    return int(seen[2] + seen[3] / 2 + np.random.normal(0, 0.1) > 0)


def returns_of(policy=shaky, **options):
    return tickgap.play(**{"scene": cartpole, "policy": policy, **RUN, **options}).episodes["return"].tolist()


def output_of(program):
    return subprocess.run([sys.executable, "-c", program], stdout=subprocess.PIPE, text=True, check=True).stdout


@pytest.fixture(autouse=True)
def project(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def test_a_folder_that_is_taken_is_refused_before_the_policy_is_called():
    Path("out").mkdir()
    Path("out/result.json").write_text("mine")
    with pytest.raises(tickgap.InputError, match=r"result\.json"):
        returns_of(lambda seen: pytest.fail("The run began."), out="out")


def test_a_result_that_cannot_be_saved_is_returned(capsys):
    def blocking(seen):
        Path("out").touch()
        return shaky(seen)

    result = tickgap.play(scene=cartpole, policy=blocking, **RUN, out="out", replay=False)
    assert "The result was not saved" in capsys.readouterr().err
    Path("out").unlink()
    result.save("out")
    assert Path("out/result.json").exists()


def test_calls_share_one_engine_which_follows_the_folder_and_is_replaced_if_it_dies(monkeypatch):
    from tickgap.engine import borrowed_engine

    def engine_process():
        with borrowed_engine() as engine:
            return engine.process

    found = []
    for latency in (10, 90):
        os.mkdir(str(latency))
        monkeypatch.chdir(str(latency))
        Path("log.csv").write_text("latency_ms\n" + f"{latency}\n" * 30)
        found.append((returns_of(schedule="log.csv"), engine_process()))
    assert sum(found[0][0]) > sum(found[1][0]) and found[0][1] is found[1][1]
    found[1][1].kill()
    found[1][1].wait()
    assert returns_of(schedule="log.csv") == found[1][0]


def test_a_replay_that_fails_loses_no_result():
    def failing(seen):
        if len(calls) == limit:
            raise ValueError("out of memory")
        calls.append(seen)
        return shaky(seen)

    calls, limit = [], None
    expected = returns_of(failing, replay=False)
    calls, limit = [], len(calls) - 1
    result = tickgap.play(scene=cartpole, policy=failing, **RUN, replay=True)
    assert result.episodes["return"].tolist() == expected
    assert "out of memory" in result._repr_html_()


def test_calls_at_once_and_nested_ones_give_what_each_gives_alone():
    alone = returns_of()
    with ThreadPoolExecutor(3) as pool:
        assert list(pool.map(lambda _: returns_of(), range(3))) == [alone] * 3
    inner, calls = [], []

    def nesting(seen):
        calls.append(seen)
        if len(calls) in (3, 400):
            inner.append(returns_of())
        return shaky(seen)

    assert returns_of(nesting) == alone
    assert inner and inner == [alone] * len(inner)


def test_numpy_is_not_left_seeded_by_a_run_that_was_first_to_load_it():
    program = f"""
import sys, tickgap
assert "numpy.random" not in sys.modules
tickgap.play(scene="gym:CartPole-v1", policy=lambda seen: 0, **{RUN!r})
import numpy
print(numpy.random.random())
"""
    assert output_of(program) != output_of(program)


def test_a_gpus_generator_is_seeded_for_each_episode_and_put_back():
    pytest.importorskip("torch")
    program = f"""
import torch, tickgap
gpu = torch.Generator().manual_seed(7)
torch.cuda.is_initialized, torch.cuda.manual_seed_all = lambda: True, gpu.manual_seed
torch.cuda.get_rng_state_all, torch.cuda.set_rng_state_all = lambda: [gpu.get_state()], lambda all: gpu.set_state(*all)
before = gpu.get_state()
result = tickgap.play(scene="gym:CartPole-v1", policy=lambda seen: int(torch.rand(1, generator=gpu) > 0.5), **{RUN!r})
print(torch.equal(before, gpu.get_state()), any("repeat" in warning for warning in result.warnings))
"""
    assert output_of(program).split() == ["True", "False"]


def test_an_edited_subpackage_is_played_as_it_is_now():
    Path("parts/control").mkdir(parents=True)
    Path("policy.py").write_text("from parts.control.rule import policy")
    found = []
    for rule in ("0", "int(seen[2] + seen[3] > 0)"):
        Path("parts/control/rule.py").write_text(f"def policy(seen): return {rule}")
        found.append(returns_of("policy.py"))
    assert sum(found[1]) > 2 * sum(found[0])


def test_a_long_temporary_path_changes_nothing(monkeypatch):
    expected = returns_of()
    os.mkdir("t" * 150)
    monkeypatch.setattr(tempfile, "tempdir", os.path.abspath("t" * 150))
    assert returns_of() == expected


def test_the_next_call_names_no_file_that_was_not_written():
    timed = tickgap.time(scene=cartpole, policy=shaky, tick="1ms", idle=0, calls=20)
    played = tickgap.play(scene=cartpole, policy=shaky, **{**RUN, "schedule": timed.latencies})
    assert "schedule=result.latencies" in str(timed) and ".csv" not in str(timed)
    assert "schedule=latencies" in str(played)
