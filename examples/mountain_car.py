"""A thinker for MountainCar-v0: push the way that the car already rolls."""

from collections.abc import Sequence


def policy(observation: Sequence[float]) -> int:
    return 2 if observation[1] > 0 else 0
