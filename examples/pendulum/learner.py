"""Plays the network that retrain.py has saved in the working folder. Give it memory=1."""

import numpy as np
from numpy.typing import NDArray

first, first_bias, second, second_bias, last, last_bias = np.load("learner.npz").values()


def policy(seen: NDArray[np.float32]) -> NDArray[np.float32]:
    hidden = np.tanh(second @ np.tanh(first @ seen + first_bias) + second_bias)
    return np.asarray(last @ hidden + last_bias).clip(-2, 2)
