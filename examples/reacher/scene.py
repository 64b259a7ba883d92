"""Gymnasium's MuJoCo task Reacher: bring a two-jointed arm to a target, and keep it there for the rest of a second."""

import gymnasium

TICK = "20ms"
IDLE = [0, 0]
ON_SKIP = "repeat"  # The actions are torques.


def make_env(render_mode: str | None = None) -> gymnasium.Env:
    return gymnasium.make("Reacher-v5", render_mode=render_mode, reward_control_weight=0.01)
