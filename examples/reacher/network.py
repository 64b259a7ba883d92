"""A flow-matching policy, which turns noise into a chunk of actions in many small steps."""

from pathlib import Path

import torch
from torch import Tensor, nn

WEIGHTS = Path(__file__).with_name("weights.pt")
CHUNK, JOINTS, WIDTH = 16, 2, 512
FLOW_STEPS = 100
# Brings each part of the observation to about the size of 1.
SCALES = torch.tensor([1, 1, 1, 1, 10, 10, 0.2, 0.2, 10, 10])


class Flow(nn.Module):
    def __init__(self) -> None:
        super().__init__()
        layers: list[nn.Module] = [nn.Linear(len(SCALES) + CHUNK * JOINTS + 1, WIDTH), nn.SiLU()]
        for _ in range(3):
            layers += [nn.Linear(WIDTH, WIDTH), nn.SiLU()]
        self.layers = nn.Sequential(*layers, nn.Linear(WIDTH, CHUNK * JOINTS))

    def forward(self, observations: Tensor, noisy: Tensor, times: Tensor) -> Tensor:
        """The chunks that the noisy ones, which are `times` of the way there, are thought to lead to."""
        return self.layers(torch.cat([observations * SCALES, noisy, times], dim=1))

    @torch.no_grad()
    def sample(self, observation: Tensor) -> Tensor:
        noisy = torch.randn(1, CHUNK * JOINTS)
        for step in range(FLOW_STEPS):
            goal = self(observation[None], noisy, torch.full((1, 1), step / FLOW_STEPS))
            noisy += (goal - noisy) / (FLOW_STEPS - step)
        return noisy.view(CHUNK, JOINTS).clamp(-1, 1)
