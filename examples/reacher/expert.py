"""Inverse kinematics and a PD controller."""

import numpy as np
from numpy.typing import NDArray

UPPER_METRES, LOWER_METRES = 0.1, 0.11


def policy(observation: NDArray[np.float64]) -> NDArray[np.float64]:
    angles = np.arctan2(observation[2:4], observation[0:2])
    (x, y), speeds = observation[4:6], observation[6:8]
    cosine = (x * x + y * y - UPPER_METRES**2 - LOWER_METRES**2) / (2 * UPPER_METRES * LOWER_METRES)
    elbow = min(np.arccos(np.clip(cosine, -1, 1)), 2.9)
    reach = np.arctan2(LOWER_METRES * np.sin(elbow), UPPER_METRES + LOWER_METRES * np.cos(elbow))
    errors = np.array([np.arctan2(y, x) - reach, elbow]) - angles
    errors[0] = (errors[0] + np.pi) % (2 * np.pi) - np.pi
    return np.asarray(errors - 0.13 * speeds).clip(-1, 1)
