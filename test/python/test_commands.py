import json
import os
import random
import re
import signal
import subprocess
import sys
import threading
import time
from pathlib import Path

import gymnasium
import numpy as np
import pytest
import tickgap
from tickgap import keywords

TIMING = {"tick": "20ms", "idle": 0, "lag": 0}
RUN = {**TIMING, "schedule": "fixed:60ms", "seeds": range(1, 11), "margin": 25}
FLAGS = "--scene gym:CartPole-v1 --tick 20ms --idle 0 --lag 0 --schedule fixed:60ms --seeds 1..10 --margin 25"
SOURCES = {
    "steady": "def policy(seen): return int(seen @ [0.1, 0.3, 8, 1.2] > 0)",
    "shaky": "import numpy as np\ndef policy(seen): return int(seen[2] + seen[3] / 2 + np.random.normal(0, 0.1) > 0)",
}


def cartpole():
    return gymnasium.make("CartPole-v1")


def in_memory(name):
    names = {}
    exec(SOURCES[name], names)
    return names["policy"]


steady, shaky = in_memory("steady"), in_memory("shaky")


def command(line):
    return subprocess.run([sys.executable, "-m", "tickgap", *line.split()], capture_output=True, text=True)


@pytest.fixture(autouse=True)
def project(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    for name, source in SOURCES.items():
        Path(f"{name}.py").write_text(source)


@pytest.mark.parametrize("name", ["split", "sweep", "explain"])
def test_objects_give_the_commands_figures_and_files_its_whole_json(name):
    own = {"sweep": {"budget_ticks": 3}}.get(name, {})
    line = f"{name} {FLAGS} --teacher steady.py --policy shaky.py --json{' --budget-ticks 3' if own else ''}"
    expected = json.loads(command(line).stdout)
    run = getattr(tickgap, name)
    assert (
        run(scene="gym:CartPole-v1", teacher="steady.py", policy=Path("shaky.py"), **RUN, **own).to_dict() == expected
    )
    found = run(scene=cartpole, teacher=steady, policy={"shaky": shaky}, **RUN, **own).to_dict()
    assert {**found, "plan": None, "scene": None} == {**expected, "plan": None, "scene": None}


def test_several_processes_change_nothing_and_need_objects_that_pickle():
    options = {"scene": lambda: cartpole(), "policy": tickgap.Policy(shaky, hold=1), **RUN}
    spread, here = tickgap.cure(**options, threads=2), tickgap.cure(**options)
    assert spread["policies"] == here["policies"]
    # The workers import this file to unpickle its functions. The pickles themselves are no part of the plan.
    assert [Path(name).name for name in spread["plan"]["files"]] == ["test_commands.py"]
    lock, threads = threading.Lock(), set()

    def guarded(seen):
        with lock:
            threads.add((os.getpid(), threading.get_ident()))
            return steady(seen)

    tickgap.play(scene=cartpole, policy=guarded, **RUN)
    assert threads == {(os.getpid(), threading.get_ident())}
    with pytest.raises(tickgap.InputError, match="guarded cannot be sent to another process"):
        tickgap.play(scene=cartpole, policy=guarded, threads=2, **RUN)


def test_a_cures_command_is_a_call_that_gives_its_score():
    def balance(seen):
        return steady(seen)

    cures = tickgap.cure(scene=cartpole, policy=tickgap.Policy(balance, stale=1), **RUN)["policies"]
    for cure in next(iter(cures.values()))["cures"]:
        played = eval(cure["command"], {"tickgap": tickgap, "cartpole": cartpole, "balance": balance})
        assert played["metrics"]["return"]["estimate"] == cure["score"]["estimate"]


def test_a_run_leaves_the_callers_generators_and_paths_alone():
    def draws(between):
        random.seed(1)
        np.random.seed(1)
        between()
        return random.random(), np.random.rand(), list(sys.path), list(sys.meta_path)

    assert draws(lambda: tickgap.split(scene=cartpole, teacher="steady.py", policy=shaky, **RUN)) == draws(lambda: 0)


@pytest.mark.parametrize("limit", ["absent", 7])
def test_seeding_pytorch_leaves_the_limit_on_tracebacks_as_it_was(limit, monkeypatch):
    pytest.importorskip("torch")
    if limit != "absent":
        monkeypatch.setattr(sys, "tracebacklimit", limit, raising=False)
    tickgap.play(scene=cartpole, policy=steady, **RUN)
    assert getattr(sys, "tracebacklimit", "absent") == limit


def test_an_exception_arrives_as_itself():
    fault = ZeroDivisionError("mine")

    def failing(seen):
        raise fault

    with pytest.raises(ZeroDivisionError) as caught:
        tickgap.split(scene=cartpole, policy=failing, **RUN)
    assert caught.value is fault
    assert caught.traceback[-1].name == "failing"


@pytest.mark.parametrize("is_in_policy", [True, False])
def test_ctrl_c_stops_the_run_and_its_engine(is_in_policy):
    def slow(seen):
        time.sleep(0.01)
        return 0

    options = {"scene": cartpole, "policy": slow, **TIMING} if is_in_policy else {}
    children = Path(f"/proc/self/task/{os.getpid()}/children")
    before = set(children.read_text().split())
    # A shell starts a background job with Ctrl-C ignored, and the run would then go on for hours.
    signal.signal(signal.SIGINT, signal.default_int_handler)
    threading.Timer(1.5, signal.pthread_kill, [threading.get_ident(), signal.SIGINT]).start()
    with pytest.raises(KeyboardInterrupt):
        tickgap.split(**options, seeds=range(50_000))
    # The run took the idle engine, if there was one.
    assert set(children.read_text().split()) <= before and len(children.read_text().split()) == max(0, len(before) - 1)
    assert tickgap.play(scene=cartpole, policy=steady, **RUN)["seeds"] == 10


def test_a_result_shows_and_saves_itself_and_overwrites_nothing():
    options = {"scene": cartpole, "teacher": steady, "policy": shaky, "require": "speedGain<5", **RUN}
    result = tickgap.split(**options, out="saved")
    assert not result.passed
    assert result.verdict.split(".")[0] in " ".join(str(result).split())
    assert 'srcdoc="&lt;!doctype html' in result._repr_html_()
    assert json.loads(Path("saved/result.json").read_text()) == result.to_dict()
    again = json.loads(command("analyze saved/episodes.csv --margin 25 --json").stdout)
    assert again["splits"][0]["time"] == result["splits"][0]["time"]
    result.save("saved")
    with pytest.raises(tickgap.InputError, match="nothing can show that these objects are the same"):
        tickgap.split(**options, out="saved")
    with pytest.raises(tickgap.InputError, match="holds another run"):
        tickgap.play(scene=cartpole, policy=steady, **RUN).save("saved")


def test_episodes_are_a_data_frame_that_analyze_takes():
    pytest.importorskip("pandas")
    result = tickgap.split(scene=cartpole, teacher=steady, policy={"-odd": shaky}, **RUN)
    assert set(result.episodes["arm"]) == {"teacher", "-odd"}
    again = tickgap.analyze(result.episodes, margin=25)
    assert again["splits"][0]["policies"]["-odd"]["gap"] == result["splits"][0]["policies"]["-odd"]["gap"]


def test_latencies_are_a_schedule_in_any_unit():
    timed = tickgap.time(scene=cartpole, policy=steady, calls=30, **TIMING)
    assert max(timed.latencies.values) == timed["maxMs"]
    assert list(Path().glob("*.csv")) == []
    options = {"scene": cartpole, "policy": steady, **RUN}
    expected = tickgap.play(**options)["metrics"]
    for schedule in [(np.full(200, 0.055), "s"), tickgap.Latencies([110] * 200, "ms", scale=0.5)]:
        result = tickgap.play(**{**options, "schedule": schedule})
        assert (result["metrics"], result["schedule"][:26]) == (expected, "latency:latencies.csv,unit")


def test_export_gives_a_round_as_arrays():
    run = {"scene": cartpole, "teacher": steady, "schedule": "fixed:60ms", "seeds": range(3), **TIMING}
    arrays = tickgap.export(**run, policy=tickgap.Policy(lambda seen: int(seen[4]), memory=1))
    assert arrays["teacher_at_observation"].tolist() == [steady(seen) for seen in arrays["observation"]]
    assert (arrays["decision"] == 1 - arrays["last_decisions"][:, 0]).all()


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"seeds": 100}, "range of consecutive seeds"),
        ({"schedule": np.ones(9)}, "with their unit"),
        ({"scene": cartpole()}, "a function that makes an environment"),
        ({"policy": 3}, "A policy is a function"),
        ({"policy": lambda seen: 2}, "outside the action space"),
        ({"tick": None}, "`tick`: the real time"),
    ],
)
def test_bad_input_gets_one_message(options, message):
    with pytest.raises(tickgap.InputError, match=message):
        tickgap.play(**{"scene": cartpole, "policy": steady, **RUN, **options})


@pytest.mark.parametrize("name", ["split", "sweep", "cure", "play", "explain", "time", "analyze", "export"])
def test_the_keywords_are_the_flags(name):
    flags = {flag.replace("-", "_") for flag in re.findall(r"^  --([a-z-]+)", command(f"{name} --help").stdout, re.M)}
    assert set(getattr(keywords, name.title()).__annotations__) - {"replay"} == flags - {"json", "details"}


def test_without_node_it_says_how_to_get_it(monkeypatch):
    monkeypatch.setenv("PATH", "")
    ran = command("split")
    assert (ran.returncode, "nodejs.org" in ran.stderr) == (2, True)


def test_the_readme_shows_what_its_program_prints(capsys, tmp_path, monkeypatch):
    readme = (Path(__file__).parents[2] / "README.md").read_text()
    program, shown = (readme.split(f"```{kind}\n")[1].split("```")[0] for kind in ("python", "text"))
    monkeypatch.chdir(tmp_path)
    found = {}
    exec(program, found)
    assert found["result"].recommended.score["estimate"] > 500 - 25 and found["controller"].step(np.zeros(4)) == 0

    def words_of(text):
        # NumPy's last bits differ between processors, and a forecaster's figures with them.
        return re.sub(r"-[0-9a-f]{8}|[\d.]+|\s", "", text)

    printed = capsys.readouterr().out
    assert "scores 29.1 against 500.0" in printed and words_of(shown) in words_of(printed)
