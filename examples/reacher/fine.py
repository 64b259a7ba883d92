"""The same task in steps of 2 ms, so that latencies within its control period of 20 ms can be told apart."""

import gymnasium

TICK, PERIOD = "2ms", "20ms"
STEPS_PER_PERIOD = 10
IDLE = [0, 0]
ON_SKIP = "repeat"


def make_env() -> gymnasium.Env:
    env = gymnasium.make(
        "Reacher-v5", frame_skip=1, max_episode_steps=50 * STEPS_PER_PERIOD, reward_control_weight=0.01
    )
    # Reacher's own physics step is 10 ms. Most MuJoCo tasks have a finer one, and need only frame_skip=1.
    env.get_wrapper_attr("model").opt.timestep = 0.002
    # Each step gives a reward, so this keeps the return on its usual scale.
    return gymnasium.wrappers.TransformReward(env, lambda reward: float(reward) / STEPS_PER_PERIOD)
