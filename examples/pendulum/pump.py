"""A teacher for Pendulum-v1. It pumps energy in until the pendulum can reach the top, and then holds it there."""

import numpy as np
from numpy.typing import NDArray


def policy(observation: NDArray[np.float32]) -> NDArray[np.float32]:
    height, side, spin = observation
    lacking_energy = 15 * (1 - height) - spin * spin / 2
    pumping = 2 * np.sign(spin * lacking_energy or 1)
    holding = -10 * np.arctan2(side, height) - 2 * spin
    return np.array([np.clip(holding if height > 0.8 else pumping, -2, 2)], np.float32)
