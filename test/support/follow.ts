// A small task for chunking policies: keep a point on a target that circles it.

export const FOLLOW_SCENE = `
import gymnasium, numpy as np
TICK, IDLE, LAG, ON_SKIP = "50ms", [0, 0], 0, "repeat"
class Follow(gymnasium.Env):
    metadata = {"render_modes": ["rgb_array"]}
    action_space = gymnasium.spaces.Box(-1, 1, (2,))
    observation_space = gymnasium.spaces.Dict(state=gymnasium.spaces.Box(-9, 9, (3,), np.float64))
    def reset(self, seed):
        self.state, self.ticks = np.random.default_rng(seed).uniform(-1, 1, 3), 0
        return {"state": self.state.copy(), "image": self.render()[::8, ::8]}, {}
    def step(self, action):
        self.state += [*(0.3 * action), 0.2]
        self.ticks += 1
        miss = np.hypot(*(self.state[:2] - [np.cos(self.state[2]), np.sin(self.state[2])]))
        return {"state": self.state.copy(), "image": self.render()[::8, ::8]}, -miss, False, self.ticks == 30, {}
    def render(self):
        return np.full((48, 64, 3), 8 * self.ticks, np.uint8)
make_env = Follow
`;

/** Defines `plan(observation)`, which gives 8 actions in float64. */
export const FOLLOW_PLAN = `
import numpy as np
def plan(observation):
    assert observation["image"].shape == (6, 8, 3) and observation["image"].dtype == np.uint8
    (*at, angle), actions = observation["state"], []
    for ahead in range(1, 9):
        actions.append(np.clip((np.array([np.cos(angle + 0.19 * ahead), np.sin(angle + 0.19 * ahead)]) - at) / 0.4, -1, 1))
        at = at + 0.3 * actions[-1]
    return np.array(actions)
`;

export const FOLLOW_FILES = {
  "scene.py": FOLLOW_SCENE,
  "planner.py": FOLLOW_PLAN,
  "chunks.py":
    "from planner import plan\nfrom tickgap import Chunk\npolicy = lambda observation: Chunk(plan(observation))",
  "single.py": "from planner import plan\npolicy = lambda observation: plan(observation)[0]",
  "queued.py": `
from planner import plan
def make_policy(seed):
    queue = []
    def policy(observation):
        if not queue:
            queue.extend(plan(observation))
        return queue.pop(0)
    return policy
`,
};
