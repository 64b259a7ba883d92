"""Whole calls from Python, each beside the plain loop that a user would write. It prints [ours, theirs] in seconds."""

import json
import sys
import time
from collections.abc import Callable
from typing import Any

import gymnasium
import numpy as np
import tickgap

CHUNK = 16


def seconds_of(work: Callable[[], Any]) -> tuple[float, Any]:
    started = time.perf_counter()
    found = work()
    return time.perf_counter() - started, found


def chunk_cure(seeds: int, is_batched: bool) -> list[float]:
    """The baseline makes as many single calls and steps as the cure did."""
    import torch

    layers = [torch.nn.Linear(3, 1024), torch.nn.ReLU(), torch.nn.Linear(1024, 1024), torch.nn.ReLU()]
    network = torch.nn.Sequential(*layers, torch.nn.Linear(1024, CHUNK), torch.nn.Tanh()).requires_grad_(False)
    counts = {"calls": 0, "steps": 0}

    def one(seen: Any) -> tickgap.Chunk:
        counts["calls"] += 1
        return tickgap.Chunk(network(torch.from_numpy(seen)).numpy()[:, None])

    def many(seen: Any) -> list[tickgap.Chunk]:
        counts["calls"] += len(seen)
        return [tickgap.Chunk(rows) for rows in network(torch.from_numpy(seen)).numpy()[..., None]]

    class Counted(gymnasium.Wrapper[Any, Any, Any, Any]):
        def step(self, action: Any) -> Any:
            counts["steps"] += 1
            return self.env.step(action)

    def pendulum() -> Any:
        return Counted(gymnasium.make("Pendulum-v1"))

    def loop(calls: int, steps: int) -> None:
        env, made = pendulum(), 0
        for step in range(steps):
            if step % 200 == 0:
                seen, _ = env.reset(seed=step)
            while made * steps <= step * calls:
                actions, made = one(seen).rows, made + 1
            seen, *_ = env.step(actions[0])

    policy = tickgap.Policy(many, batched=True) if is_batched else one
    run: dict[str, Any] = {"tick": "50ms", "idle": [0], "on_skip": "repeat", "schedule": "fixed:150ms"}
    ours, _ = seconds_of(
        lambda: tickgap.cure(scene=pendulum, policy=policy, seeds=range(seeds), forecast_ticks=0, **run)
    )
    return [ours, seconds_of(lambda: loop(**counts))[0]]


def vector_play(seeds: int = 2000) -> list[float]:
    gains = np.array([0.1, 0.3, 8, 1.2])

    def loop() -> None:
        env = gymnasium.make("CartPole-v1")
        for seed in range(seeds):
            (seen, _), action, is_over = env.reset(seed=seed), 0, False
            while not is_over:
                answer = int(seen @ gains > 0)
                seen, _, terminated, truncated, _ = env.step(action)
                action, is_over = answer, terminated or truncated

    ours, result = seconds_of(
        lambda: tickgap.play(
            scene=lambda: gymnasium.make_vec("CartPole-v1", 1000),
            policy=tickgap.Policy(lambda seen: seen @ gains > 0, batched=True),
            tick="20ms",
            idle=0,
            schedule="none",
            seeds=range(seeds),
        )
    )
    assert result["totals"]["ticks"] > 490 * seeds
    return [ours, seconds_of(loop)[0]]


def second_call() -> list[float]:
    """Beside the first."""
    run: dict[str, Any] = {"scene": "gym:CartPole-v1", "tick": "20ms", "idle": 0, "seeds": range(2)}
    first, second = (seconds_of(lambda: tickgap.play(policy=lambda seen: 0, **run))[0] for _ in range(2))
    return [second, first]


WORK: dict[str, Callable[[], list[float]]] = {
    "chunks": lambda: chunk_cure(20, is_batched=False),
    "batched": lambda: chunk_cure(100, is_batched=True),
    "vector": vector_play,
    "again": second_call,
}

if __name__ == "__main__":
    print(json.dumps(WORK[sys.argv[1]]()))
