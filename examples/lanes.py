"""A scene in words, for a chat model: rocks come down a road of two lanes, and the car must be in the free one."""

from __future__ import annotations

from typing import Any

import gymnasium

TICK, IDLE = "200ms", 0
ACTION_NAMES = ["left", "right"]
SWITCH = {"instructions": "You drive a car. Choose the lane that is free."}
ROCKS, TICKS_PER_ROCK = 4, 3


class Lanes(gymnasium.Env):
    """The observation is the free lane, and the return is the number of rocks that the car has avoided."""

    observation_space = action_space = gymnasium.spaces.Discrete(2)

    def reset(self, *, seed: int | None = None, options: Any = None) -> tuple[int, dict[str, Any]]:
        super().reset(seed=seed)
        self.tick, self.free = 0, int(self.np_random.integers(2))
        return self.free, {}

    def step(self, action: int) -> tuple[int, float, bool, bool, dict[str, Any]]:
        self.tick += 1
        meets_rock = self.tick % TICKS_PER_ROCK == 0
        reward = float(meets_rock and action == self.free)
        if meets_rock:
            self.free = int(self.np_random.integers(2))
        return self.free, reward, self.tick == ROCKS * TICKS_PER_ROCK, False, {}


make_env = Lanes


def sentence(free: int) -> str:
    return f"The {ACTION_NAMES[free]} lane is free."
