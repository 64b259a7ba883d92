"""What one `step` costs with chunks of 50 x 7, beside the queue of LeRobot's own runtime. It prints microseconds."""

import json
import sys
import threading
import time
import warnings
from collections.abc import Callable
from typing import Any

import numpy as np
import tickgap

ROWS = np.ones((50, 7), np.float32)


def costs_us(step: Callable[[], Any], tick_s: float, ticks: int, from_due: bool = False) -> list[float]:
    """With `from_due`, from when the tick should have begun, and so with the wait for the interpreter."""
    costs, due_s = [], time.perf_counter()
    for _ in range(ticks):
        due_s = max(due_s + tick_s, time.perf_counter())
        time.sleep(max(0, due_s - time.perf_counter()))
        started_s = due_s if from_due else time.perf_counter()
        step()
        costs.append(1e6 * (time.perf_counter() - started_s))
    return costs


def ours(work: Callable[[], Any], tick_s: float, ticks: int, from_due: bool = False) -> list[float]:
    def policy(observation: Any) -> tickgap.Chunk:
        work()
        return tickgap.Chunk(ROWS)

    seen = np.zeros(14)
    with tickgap.Controller(policy, tick=f"{tick_s}s", idle=[0] * 7, on_skip="keep:-1") as controller:
        return costs_us(lambda: controller.step(seen), tick_s, ticks, from_due)


def spin() -> None:
    """Pure Python, which holds the interpreter."""
    until_s = time.perf_counter() + 0.1
    while time.perf_counter() < until_s:
        pass


def lerobot() -> list[float]:
    """Its control loop only takes an action from this queue, into which another thread merges each chunk."""
    import torch
    from lerobot.policies.rtc import ActionQueue, RTCConfig

    queue, rows = ActionQueue(RTCConfig(enabled=True)), torch.from_numpy(ROWS)

    def infer() -> None:
        while True:
            queue.merge(rows, rows, 0)
            time.sleep(0.01)

    threading.Thread(target=infer, daemon=True).start()
    return costs_us(lambda: queue.get().numpy(), 0.002, 1000)


WORK: dict[str, Callable[[], list[float]]] = {
    "step": lambda: ours(lambda: time.sleep(0.01), 0.002, 1000),
    "held": lambda: ours(spin, 0.02, 300, from_due=True),
    "lerobot": lerobot,
}

if __name__ == "__main__":
    warnings.simplefilter("ignore")
    print(json.dumps(np.quantile(WORK[sys.argv[1]](), [0.5, 0.99]).tolist()))
