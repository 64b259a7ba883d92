"""Plays scene.py with LeRobot's own ChunkRuntime on a fake clock, and prints each episode's actions and requests."""

import json
import sys

import numpy as np
import torch
from lerobot.inference import ChunkRuntime
from lerobot.inference.contracts import ActionChunk, ActionProvenance, ExecutionMode, ObservationSnapshot
from planner import plan
from scene import make_env


def play(seed, gaps, refill, blend, asks_at_once):
    """The clock counts ticks. A starved robot repeats its last action, and is released as LeRobot's engine does."""
    tick = 0
    blending = {"blend_steps": 8, "blend_weight": blend, "blend_indices": (0, 1)} if blend else {}
    limits = dict.fromkeys(["max_observation_age_s", "action_timeout_s", "startup_timeout_s"], 1e3)
    runtime = ChunkRuntime(
        mode=ExecutionMode.CHUNK,
        chunk_merge="aligned",
        action_interval=1,
        refill_seconds=refill,
        action_starvation_grace_s=1e3,
        clock=lambda: tick,
        **limits,
        **blending,
    )
    runtime.activate()
    env = make_env()
    observation, _ = env.reset(seed=seed)
    action, total, under_way, answered, requests, starved, is_over = np.zeros(2), 0, None, [], 0, 0, False
    while not is_over:
        if under_way and under_way[0] == tick:
            _, sent_at, request, actions = under_way
            reply = ActionChunk(None, torch.tensor(actions), ActionProvenance(sent_at, ""), len(actions))
            if runtime.accept(request, reply, task_version=request.observation.task_version):
                answered.append([sent_at, tick])
            under_way = None
        if runtime.held and not under_way:
            runtime.complete_starvation_invalidation(runtime.generation)
            runtime.release_hold(runtime.generation)
        # A new task is asked about at once, even before an action has been played.
        snapshot = ObservationSnapshot({}, tick, "", requests if asks_at_once else 0)
        request = not under_way and runtime.begin(runtime.anchor_observation(snapshot))
        if request:
            under_way = (tick + gaps[requests % len(gaps)], tick, request, plan(observation))
            requests += 1
        popped = runtime.pop()
        runtime.acknowledge_starvation_hold()
        action = popped[0].numpy() if popped else action
        starved += bool(answered and not popped)
        observation, reward, _, is_over, _ = env.step(action)
        total, tick = total + reward, tick + 1
    assert runtime.failure is None, runtime.failure
    return {"total": total, "answered": answered, "starved": starved}


print(json.dumps([play(**settings) for settings in json.loads(sys.argv[1])]))
