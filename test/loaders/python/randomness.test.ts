import { join } from "node:path";
import { explain, play, split } from "tickgap";
import { describe, expect, it } from "vitest";
import { PYTHON, pythonHas } from "../../support/python.js";
import { projectWith } from "../../support/user-files.js";

/** Each of 20 steps pays the action, which is 0 or 1, and adds up the scene's own draws. */
const scene = (draw = "0.0", wrap = "Pay()") => `
import random, gymnasium as gym, numpy as np
class Pay(gym.Env):
    action_space = gym.spaces.Discrete(2)
    observation_space = gym.spaces.Box(0, 99, (1,))
    episodes = 0
    def reset(self, seed=None, options=None):
        self.tick, self.episodes = 0, self.episodes + 1
        return np.zeros(1, np.float32), {}
    def step(self, action):
        self.tick += 1
        return np.full(1, self.tick, np.float32), float(action), self.tick == 20, False, {"drawn": ${draw}}
def frozen(env):
    env.update_running_mean = False
    return env
def make_env():
    return ${wrap}
`;

function setUp(files) {
  const folder = projectWith({ "scene.py": scene(), ...files });
  const path = (name) => join(folder, name);
  return {
    path,
    options: { scene: path("scene.py"), tick: "20ms", idle: "0", lag: 0, schedule: "none", seeds: "1..12" },
  };
}
const on = (threads) => ({ python: PYTHON, threads });

describe.skipIf(!pythonHas("gymnasium"))("global generators", () => {
  const DRAWS = [
    ["random", "import random", "random.random()"],
    ["numpy", "import numpy as np", "np.random.rand()"],
    ["torch", "import torch", "torch.rand(()).item()"],
  ];

  for (const [name, load, draw] of DRAWS) {
    it.skipIf(!pythonHas(name))(
      `of ${name} give the same episodes on any number of threads, whenever they are imported`,
      async () => {
        const { path, options } = setUp({
          "early.py": `${load}\nBIAS = ${draw}\ndef policy(_): return int(${draw} < 0.25 + BIAS / 2)`,
          "late.py": `def policy(_):\n    ${load}\n    return int(${draw} < 0.5)`,
        });
        for (const policy of ["early.py", "late.py"].map(path)) {
          const [one, two] = await Promise.all(
            [1, 2].map((threads) => play({ ...options, policy }, on(threads))),
          );
          expect(one.warnings).toEqual([]);
          expect(two).toEqual(one);
          expect(new Set(one.rows.map(({ counts }) => counts.return)).size).toBeGreaterThan(3);
        }
      },
    );
  }

  it.each(DRAWS.slice(0, 2))(
    "of %s give the scene the same draws, whatever the policy draws",
    async (_, load, draw) => {
      const { path, options } = setUp({
        "scene.py": scene(draw),
        "quiet.py": "def policy(_): return 1",
        "noisy.py": `${load}\ndef policy(_): return int(${draw} < 0.5)`,
      });
      const policy = [path("noisy.py"), `${path("noisy.py")},hold=1`];
      const { rows } = await split(
        { ...options, teacher: path("quiet.py"), policy, schedule: "fixed:40ms" },
        on(1),
      );
      expect(new Set(rows.map(({ counts }) => counts.drawn)).size).toBe(12);
    },
  );
});

describe.skipIf(!pythonHas("gymnasium"))("state that builds up", () => {
  const ONE = { "one.py": "def policy(_): return 1", "same.py": "def policy(_): return 1" };

  it.each(["NormalizeReward", "NormalizeObservation"])(
    "is refused in %s, until that is frozen",
    async (wrapper) => {
      const run = (wrap) => {
        const { path, options } = setUp({
          ...ONE,
          "scene.py": scene("0.0", `gym.wrappers.TimeLimit(${wrap}, 99)`),
        });
        return play({ ...options, policy: path("one.py") }, on(1));
      };
      const wrapped = `gym.wrappers.${wrapper}(Pay())`;
      await expect(run(wrapped)).rejects.toThrow(
        new RegExp(`${wrapper} (updates .* update_running_mean = False|rescales .* leave it out)`),
      );
      expect((await run(`frozen(${wrapped})`)).seeds).toBe(12);
    },
  );

  it("favours no arm, and shows when the first seed is played again", async () => {
    const { path, options } = setUp({ ...ONE, "scene.py": scene("max(self.episodes, 9)") });
    const arms = { teacher: path("one.py"), policy: path("same.py"), metric: "drawn.last", seeds: "1..60" };
    const { splits, warnings } = await split({ ...options, ...arms }, on(1));
    // Arm after arm, the two would differ by about 60.
    expect(Math.abs(splits[0].policies.same.quality.estimate)).toBeLessThan(0.5);
    expect(warnings).toContainEqual(
      expect.stringMatching(/played the first seed differently at the end of the run/),
    );
  });
});

describe.skipIf(!pythonHas("gymnasium"))("explain, when the teacher samples", () => {
  const coin = (salt, chance = 0.7) =>
    `import numpy as np\ndef make_policy(seed):\n    random = np.random.default_rng([seed, ${salt}])\n    return lambda _: int(random.random() < ${chance})`;
  const explainWith = (teacher, policy) => {
    const { path, options } = setUp({ "teacher.py": teacher, "p.py": policy });
    return explain({ ...options, teacher: path("teacher.py"), policy: path("p.py"), seeds: "1..40" }, on(2));
  };

  it("claims nothing between two copies of one policy, though an override gains", async () => {
    const { errors, disagreement, controlDisagreement } = await explainWith(coin(1), coin(2));
    expect(disagreement).toBeCloseTo(0.42, 1);
    expect(controlDisagreement).toBeCloseTo(0.42, 1);
    expect(errors.find(({ teacher }) => teacher === "1").controlGain.low).toBeGreaterThan(2);
    expect(errors.map(({ gain }) => gain.low <= 0 && gain.high >= 0)).toEqual([true, true]);
  });

  it("finds no error between two copies that draw from a global generator", async () => {
    const global = "import random\ndef policy(_): return int(random.random() < 0.7)";
    expect((await explainWith(global, global)).errors).toEqual([]);
  });

  it("still finds a real error", async () => {
    // Fixing it gains 20 × 0.7 × 0.8, and the teacher's copy 20 × 0.7 × 0.3.
    const [{ teacher, gain }] = (await explainWith(coin(1), coin(2, 0.2))).errors;
    expect([teacher, gain.low > 5, gain.low < 7, gain.high > 7]).toEqual(["1", true, true, true]);
  });
});
