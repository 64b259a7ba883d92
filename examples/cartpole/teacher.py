"""A linear controller: it pushes the cart toward the side to which the pole is falling."""

import numpy as np
from numpy.typing import NDArray


def policy(observation: NDArray[np.float32]) -> int:
    position, velocity, angle, angular_velocity = observation.tolist()
    return int(0.1 * position + 0.3 * velocity + 5 * angle + angular_velocity > 0)
