"""The policy that fit.py has trained."""

import numpy as np
import torch
from network import WEIGHTS, Flow
from numpy.typing import NDArray
from tickgap import Chunk

torch.set_num_threads(1)
flow = Flow()
flow.load_state_dict(torch.load(WEIGHTS))


def policy(observation: NDArray[np.float64]) -> Chunk:
    return Chunk(flow.sample(torch.tensor(observation).float()).numpy())
