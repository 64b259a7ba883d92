"""A Pendulum policy with two layers of 1,024. It is untrained, since only its speed matters."""

from typing import Any

import torch
from torch import nn

torch.manual_seed(0)
network = nn.Sequential(nn.Linear(3, 1024), nn.ReLU(), nn.Linear(1024, 1024), nn.ReLU(), nn.Linear(1024, 1), nn.Tanh())


def policy(observation: Any) -> Any:
    with torch.inference_mode():
        return 2 * network(torch.from_numpy(observation)).numpy()


policy_batch = policy
