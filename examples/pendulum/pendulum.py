"""Gymnasium's Pendulum-v1, with its timing."""

import gymnasium

TICK = "50ms"
IDLE = [0]
LAG = 0


def make_env() -> gymnasium.Env:
    return gymnasium.make("Pendulum-v1")
