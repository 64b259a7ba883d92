"""Trains the chunking policy on the expert's games, and writes weights.pt. It needs torch and gymnasium[mujoco]."""

import expert
import numpy as np
import torch
from network import CHUNK, WEIGHTS, Flow
from scene import make_env

EPISODES, STEPS, BATCH = 3000, 6000, 256


def demonstrations() -> tuple[torch.Tensor, torch.Tensor]:
    """Each episode begins with a few random actions, so that the policy also learns to recover."""
    env, random = make_env().unwrapped, np.random.default_rng(0)
    observations, chunks = [], []
    for seed in range(EPISODES):
        observation, _ = env.reset(seed=seed)
        for _ in range(random.integers(8)):
            observation, *_ = env.step(random.uniform(-1, 1, 2))
        seen, actions = [], []
        for _ in range(30 + CHUNK):
            seen.append(observation)
            actions.append(expert.policy(observation))
            observation, *_ = env.step(actions[-1])
        observations += seen[:30]
        chunks += [np.ravel(actions[tick : tick + CHUNK]) for tick in range(30)]
    return torch.tensor(np.array(observations)).float(), torch.tensor(np.array(chunks)).float()


def main() -> None:
    torch.manual_seed(0)
    observations, chunks = demonstrations()
    flow = Flow()
    optimizer = torch.optim.Adam(flow.parameters())
    rate = torch.optim.lr_scheduler.OneCycleLR(optimizer, 2e-3, total_steps=STEPS)
    for _ in range(STEPS):
        rows, times = torch.randint(len(chunks), (BATCH,)), torch.rand(BATCH, 1)
        goals = chunks[rows]
        noisy = times * goals + (1 - times) * torch.randn_like(goals)
        loss = (flow(observations[rows], noisy, times) - goals).square().mean()
        optimizer.zero_grad()
        loss.backward()
        optimizer.step()
        rate.step()
    torch.save(flow.state_dict(), WEIGHTS)
    print(f"Wrote {WEIGHTS}. The last loss was {loss.item():.5f}.")


if __name__ == "__main__":
    main()
