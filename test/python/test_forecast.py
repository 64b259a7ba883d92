"""A forecaster in Python scenes of every kind, and on the wall clock."""

import gymnasium
import numpy as np
import pytest
import tickgap

RUN = {"tick": "20ms", "idle": 0, "schedule": "fixed:50ms", "seeds": range(12), "max_ticks": 100}


def balance(seen):
    return int(seen @ [0, 0, 1, 0.1] > 0)


def test_it_recovers_the_loss_and_keeps_its_gain_on_the_wall_clock(tmp_path):
    run = {**RUN, "scene": "gym:CartPole-v1", "tick": "4ms", "schedule": "fixed:10ms"}
    result = tickgap.forecast(**run, policy=balance, ticks=12_000, out=tmp_path / "pole.safetensors")
    assert result["recovered"] > 0.9
    live = tickgap.live(
        impose=run.pop("schedule"), **{**run, "seeds": range(5)}, policy=result.policy, out=tmp_path / "live"
    )
    [prediction] = live["predictions"].values()
    assert live.passed and prediction["live"]["estimate"] > 1.5 * result["before"]["estimate"]
    with pytest.raises(tickgap.InputError, match="learnt CartPole-v1"):
        tickgap.play(scene="gym:MountainCar-v0", tick="4ms", idle=0, policy=result.policy, seeds=range(1))
    with pytest.raises(tickgap.InputError, match="learnt steps of 4 ms"):
        tickgap.Controller(result.policy, tick="20ms", idle=0)


def test_a_vector_scene_with_a_batched_policy_and_a_rollout(tmp_path):
    policy = tickgap.Policy(lambda seen: seen @ [0, 0, 1, 0.1] > 0, batched=True)
    given = {"policy": policy, "ticks": 12_000, "rollout": True, "out": tmp_path / "pole.safetensors"}
    result = tickgap.forecast(scene=lambda: gymnasium.make_vec("CartPole-v1", 6), **RUN, **given)
    assert result["recovered"] > 0.9 and result.policy.rollout == 3 and "3 policy calls" in result.verdict


def test_a_dict_keeps_its_types_and_its_pictures_and_text(tmp_path):
    class Described(gymnasium.ObservationWrapper):
        def observation(self, seen):
            picture = np.full((4, 4, 3), 7, np.uint8)
            return {"pole": {"state": seen}, "side": int(seen[2] > 0), "pixels": picture, "task": "balance"}

    def policy(seen):
        assert seen["pole"]["state"].dtype == np.float32 and type(seen["side"]) is int
        assert seen["task"] == "balance" and (seen["pixels"] == 7).all()
        return balance(seen["pole"]["state"])

    result = tickgap.forecast(
        scene=lambda: Described(gymnasium.make("CartPole-v1")),
        **RUN,
        policy=policy,
        ticks=12_000,
        out=tmp_path / "f.safetensors",
    )
    assert result["passedThrough"] == ["pixels", "task"] and result["gain"]["low"] > 0


def test_cure_recommends_a_forecaster_that_can_be_taken_away(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    result = tickgap.cure(scene="gym:CartPole-v1", **RUN, policy=balance, margin=10, out="saved", replay=False)
    assert (result.recommended.changes, result.recommended.confirmed) == (["forecaster"], True)
    [row] = result.table.query("variant == 'recommended'").to_dict("records")
    assert row["gain_low"] == result.recommended.gain["low"] and row["changes"] == "forecaster"
    assert [path.name for path in tmp_path.iterdir()] == ["saved"]
    (tmp_path / "saved").rename("moved")
    loaded = tickgap.Recommended.load("moved", balance)
    played = tickgap.play(scene="gym:CartPole-v1", **{**RUN, "seeds": range(12, 24)}, policy=loaded.policy)
    assert played["metrics"]["return"]["estimate"] == loaded.score["estimate"]
    with loaded.controller() as controller:
        assert controller.step(np.zeros(4, np.float32)) == 0


def test_a_cure_goes_on_where_no_forecaster_can_be_trained(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)

    class Worded(gymnasium.ObservationWrapper):
        def observation(self, seen):
            return "right" if balance(seen) else "left"

    result = tickgap.cure(
        scene=lambda: Worded(gymnasium.make("CartPole-v1")), **RUN, policy=lambda seen: int(seen == "right")
    )
    assert "No forecaster was trained" in result.verdict and result.recommended.confirmed
