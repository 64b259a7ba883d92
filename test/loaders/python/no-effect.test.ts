import { join } from "node:path";
import fc from "fast-check";
import { cure } from "tickgap";
import { expect, it } from "vitest";
import { PYTHON, pythonHas } from "../../support/python.js";
import { projectWith } from "../../support/user-files.js";

const DRAWS = ["random.random()", "np.random.rand()"];

/** Its reward is its own draw, from some tick of some seeds on. */
const scene = (draw, fromTick, seedStep) => `
import random, gymnasium as gym, numpy as np
TICK, IDLE, ON_SKIP = "20ms", [0], "idle"
class Weather(gym.Env):
    action_space = observation_space = gym.spaces.Box(-1, 1, (1,))
    def reset(self, seed=None, options=None):
        self.tick, self.draws = 0, seed % ${seedStep} == 0
        return np.zeros(1, np.float32), {}
    def step(self, action):
        self.tick += 1
        reward = ${draw} if self.draws and self.tick > ${fromTick} else 0.0
        return np.float32([reward]), reward, self.tick == 20, False, {}
make_env = Weather
`;
const POLICIES = [
  (draw) => `def policy(seen): return [${draw}]`,
  (draw) => `def policy(seen): return [${draw} if seen[0] > 0.5 else 0]`,
  (draw) => `def policy(seen): return Chunk([[${draw}] for _ in range(4)])`,
  (draw) => `def policy_batch(seen): return [[${draw}] for _ in seen]`,
];

it.skipIf(!pythonHas("gymnasium"))("when actions have no effect, every gain is exactly 0", async () => {
  const pick = (list) => fc.constantFrom(...list);
  await fc.assert(
    fc.asyncProperty(
      fc.record({
        sceneDraw: pick(DRAWS),
        policyDraw: pick(DRAWS),
        policy: pick(POLICIES),
        fromTick: fc.integer({ min: 0, max: 15 }),
        seedStep: fc.integer({ min: 1, max: 3 }),
        schedule: pick(["fixed:60ms", "fixed:50ms,inflight=2", "bursty:30%,run=3"]),
      }),
      async ({ sceneDraw, policyDraw, policy, fromTick, seedStep, schedule }) => {
        const folder = projectWith({
          "scene.py": scene(sceneDraw, fromTick, seedStep),
          "policy.py": `import random, numpy as np\nfrom tickgap import Chunk\n${policy(policyDraw)}`,
        });
        const { rows, policies } = await cure(
          { scene: join(folder, "scene.py"), policy: join(folder, "policy.py"), schedule, seeds: "1..6" },
          { python: PYTHON, threads: 1 },
        );
        const gains = Object.values(policies).flatMap(({ cures }) => cures.map(({ gain }) => gain.estimate));
        expect(gains.length).toBeGreaterThan(3);
        expect(gains).toEqual(gains.map(() => 0));
        expect(rows.some(({ counts }) => counts.return > 0)).toBe(true);
      },
    ),
    { seed: 1, numRuns: 12 },
  );
});
