"""The timing model written out directly, with none of tickgap's code, as the answer that its episodes must equal."""

import json
import runpy
import sys
from typing import Any

import gymnasium
import numpy as np


def play(env: Any, policy: Any, idle: Any, gap: int, lag: int, seed: int) -> dict[str, float]:
    observation, _ = env.reset(seed=seed)
    takes_effect = {}
    action, tick, decisions, total = idle, 0, 0, 0.0
    while True:
        if tick % gap == 0:
            takes_effect[tick + gap + lag] = policy(observation)
            decisions += 1
        tick += 1
        action = takes_effect.pop(tick, action)
        observation, reward, terminated, truncated, _ = env.step(action)
        total += float(reward)
        if terminated or truncated:
            return {"ticks": tick, "decisions": decisions, "return": total}


if __name__ == "__main__":
    name, idle, episodes = json.loads(sys.argv[1])
    env = gymnasium.make(name)
    idle = np.array(idle, dtype=np.float32) if isinstance(idle, list) else idle
    print(json.dumps([play(env, runpy.run_path(path)["policy"], idle, *rest) for path, *rest in episodes]))
