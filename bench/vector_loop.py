"""The arms of user_loop.py in Stable-Baselines3's vector environment, for episodes that are all equally long."""

import json
import sys

import gymnasium
import numpy as np
from stable_baselines3 import PPO
from stable_baselines3.common.vec_env import DummyVecEnv

WIDTH = 100


def play(name: str, idle: str, gap: str, seeds: str, path: str) -> list[float]:
    model = PPO.load(path, device="cpu")
    envs = DummyVecEnv([lambda: gymnasium.make(name)] * WIDTH)
    means = []
    for wait in (1, int(gap)):
        total = 0.0
        for first in range(1, int(seeds) + 1, WIDTH):
            envs.seed(first)
            observations = envs.reset()
            actions = answers = np.tile(json.loads(idle), (WIDTH, 1))
            tick, done = 0, False
            while not done:
                if tick % wait == 0:
                    answers = model.predict(observations, deterministic=True)[0]
                tick += 1
                if tick % wait == 0:
                    actions = answers
                observations, rewards, dones, _ = envs.step(actions)
                total += float(rewards.sum())
                done = dones.all()
        means.append(total / int(seeds))
    return means


def save(name: str, path: str) -> None:
    """Untrained, since only its speed matters."""
    PPO("MlpPolicy", name, seed=0, device="cpu").save(path)


if __name__ == "__main__":
    print(json.dumps((save if len(sys.argv) == 3 else play)(*sys.argv[1:])))
