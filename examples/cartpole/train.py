"""Trains the PPO policy that ppo.py plays, and saves its actor's weights. It needs Stable-Baselines3.

The training is the library's default, on the paused environment, as most policies are trained.
"""

from pathlib import Path

import gymnasium
import numpy as np
import torch
from stable_baselines3 import PPO

TRAINING_SEED = 700_000
TRAINING_STEPS = 40_000
CHECK_EPISODES = 20


def main() -> None:
    torch.set_num_threads(1)
    model = PPO("MlpPolicy", "CartPole-v1", seed=TRAINING_SEED, device="cpu").learn(TRAINING_STEPS)
    first, _, second, _ = model.policy.mlp_extractor.policy_net
    weights = {
        f"{name}{index}": getattr(layer, name).detach().numpy()
        for index, layer in enumerate([first, second, model.policy.action_net])
        for name in ("weight", "bias")
    }
    np.savez(Path(__file__).with_name("ppo.npz"), **weights)

    # Imported only now, because it reads the weights.
    from ppo import policy

    env = gymnasium.make("CartPole-v1")
    steps = 0
    for episode in range(CHECK_EPISODES):
        observation, _ = env.reset(seed=TRAINING_SEED + 1 + episode)
        done = False
        while not done:
            action = int(model.predict(observation, deterministic=True)[0])
            if policy(observation) != action:
                raise SystemExit(f"The export differs from the model on {observation}.")
            observation, _, terminated, truncated, _ = env.step(action)
            done = terminated or truncated
            steps += 1
    print(f"The export equals the model on all {steps} steps of {CHECK_EPISODES} episodes.")


if __name__ == "__main__":
    main()
