"""A Stable-Baselines3 PPO policy from train.py, played with NumPy alone."""

from pathlib import Path

import numpy as np
from numpy.typing import NDArray

WEIGHTS = dict(np.load(Path(__file__).with_name("ppo.npz")))


def policy(observation: NDArray[np.float32]) -> int:
    hidden = np.tanh(WEIGHTS["weight0"] @ observation + WEIGHTS["bias0"])
    hidden = np.tanh(WEIGHTS["weight1"] @ hidden + WEIGHTS["bias1"])
    return int((WEIGHTS["weight2"] @ hidden + WEIGHTS["bias2"]).argmax())
