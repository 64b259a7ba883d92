"""Microseconds for each tick of Pendulum, bare and in RealTime with a decision on every tick, which costs the most."""

import json
import time
from typing import Any

import gymnasium
import numpy as np
import tickgap

EPISODES, TICKS, REPEATS = 50, 200, 7


def tick_us(env: gymnasium.Env[Any, Any]) -> float:
    action, started = np.ones(1, np.float32), time.perf_counter()
    for seed in range(EPISODES):
        env.reset(seed=seed)
        while not env.step(action)[3]:
            pass
    return 1e6 * (time.perf_counter() - started) / (EPISODES * TICKS)


bare = gymnasium.make("Pendulum-v1")
late = tickgap.RealTime(gymnasium.make("Pendulum-v1"), schedule="none", tick="50ms", idle=[0], lag=1, memory=2)
print(json.dumps([(tick_us(late), tick_us(bare)) for _ in range(REPEATS)]))
