"""Fits a small network to every round that `tickgap export` has written here, and saves learner.npz. It needs torch."""

from pathlib import Path

import numpy as np
import torch
from torch import nn

STEPS, BATCH = 5000, 256

rounds = [np.load(path) for path in sorted(Path().glob("round-*.npz"))]
# As memory= joins them: the observation, and then the last decisions.
seen = np.vstack([np.hstack([each["observation"], each["last_decisions"][:, :, 0]]) for each in rounds])
inputs = torch.tensor(seen).float()
labels = torch.tensor(np.vstack([each["teacher_at_landing"] for each in rounds])).float()

torch.manual_seed(0)
network = nn.Sequential(nn.Linear(inputs.shape[1], 64), nn.Tanh(), nn.Linear(64, 64), nn.Tanh(), nn.Linear(64, 1))
optimizer = torch.optim.Adam(network.parameters())
rate = torch.optim.lr_scheduler.OneCycleLR(optimizer, 0.01, total_steps=STEPS)
for _ in range(STEPS):
    rows = torch.randint(len(inputs), (BATCH,))
    optimizer.zero_grad()
    (network(inputs[rows]) - labels[rows]).abs().mean().backward()
    optimizer.step()
    rate.step()
np.savez("learner.npz", *(part.detach().numpy() for part in network.parameters()))
