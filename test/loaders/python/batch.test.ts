import { readFileSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, it } from "vitest";
import { contentsOf, expectRefusal, tickgapJson } from "../../support/cli.js";
import { FOLLOW_FILES } from "../../support/follow.js";
import { PYTHON, pythonHas } from "../../support/python.js";
import { choosing, mockServer } from "../../support/server.js";
import { projectWith } from "../../support/user-files.js";

const batched = (file) => `
import ${file}
def policy_batch(seen):
    assert seen["state"].shape[1:] == (3,) and len(seen["image"]) == len(seen["state"])
    return [${file}.policy(dict(zip(seen, parts))) for parts in zip(*seen.values())]
`;
/** Episodes of many lengths, whose noise comes from NumPy's global generator. */
const WALK = `
import gymnasium, numpy as np
TICK, IDLE, LAG = "20ms", 1, 1
class Walk(gymnasium.Env):
    action_space = gymnasium.spaces.Discrete(3)
    def reset(self, seed):
        self.place, self.left = np.random.normal(), 5 + seed * 7 % 23
        return np.array([self.place]), {}
    def step(self, action):
        self.place, self.left = self.place + (action - 1) / 2 + np.random.normal(), self.left - 1
        return np.array([self.place]), -abs(self.place), self.left == 0, False, {}
make_env = Walk
`;
const FILES = {
  ...FOLLOW_FILES,
  "many_single.py": batched("single"),
  "many_chunks.py": batched("chunks"),
  "walk.py": WALK,
  "long_walk.py": WALK.replace("5 + seed * 7 % 23", "256 * seed - seed % 3"),
  "back.py": "policy = lambda seen: 2 * int(seen[0] < 0)",
  "many_back.py":
    "open('loads', 'a').write('x')\ndef policy_batch(seen):\n    print(len(seen), file=open('sizes', 'a'))\n    return 2 * (seen[:, 0] < 0)",
  "sampling.py": "import numpy as np\npolicy_batch = lambda seen: np.random.randint(3, size=len(seen))",
  "short.py": "policy_batch = lambda seen: [0]",
};
const RUN = `--python ${PYTHON} --seeds 1..11`;

async function episodes(cwd, words, out) {
  await tickgapJson(`${words} ${RUN} --out ${out}`, { cwd });
  return readFileSync(join(cwd, out, "episodes.csv"), "utf8");
}

describe.skipIf(!pythonHas("gymnasium"))("a batch of Python episodes", () => {
  it.each([
    ["scene.py", "chunks.py,blend=0.7", "bursty:30%"],
    ["walk.py", "back.py", "iid:40% --on-skip idle --observation-delay 2"],
    ["long_walk.py", "back.py", "bursty:30%"],
  ])("equals those played one by one: %s, %s on %s", async (scene, policy, schedule) => {
    const cwd = projectWith(FILES);
    const play = `play --scene ${scene} --threads 1 --schedule ${schedule} --policy mine=`;
    expect(await episodes(cwd, `${play}many_${policy} --batch 4`, "many")).toBe(
      await episodes(cwd, play + policy, "one"),
    );
  });

  it("is answered by one call, of code that was loaded once, and its size is in the plan", async () => {
    const cwd = projectWith(FILES);
    const { plan } = await tickgapJson(`split --scene walk.py --policy many_back.py --threads 1 ${RUN}`, {
      cwd,
    });
    expect(Math.max(...readFileSync(join(cwd, "sizes"), "utf8").split("\n").map(Number))).toBe(11);
    expect([readFileSync(join(cwd, "loads"), "utf8"), plan.options.batch]).toEqual(["x", 100]);
  });

  it("gives the same bytes on any threads, though the policy samples", async () => {
    const cwd = projectWith(FILES);
    for (const threads of [1, 2])
      await episodes(
        cwd,
        `split --scene walk.py --policy sampling.py --batch 3 --threads ${threads}`,
        `out${threads}`,
      );
    expect(contentsOf(join(cwd, "out2"))).toEqual(contentsOf(join(cwd, "out1")));
  });

  it("is in the command of each cure whose policy takes batches, and of no other", async () => {
    const cure = `cure --scene walk.py --policy many_back.py --teacher back.py --batch 4 ${RUN}`;
    const { cures } = (await tickgapJson(cure, { cwd: projectWith(FILES) })).policies.many_back;
    expect(cures.filter(({ command }) => !command.includes("--batch 4")).map(({ name }) => name)).toEqual([
      "imitate",
    ]);
  });

  it("is refused for a policy that takes none, or gives too few answers", async () => {
    const cwd = projectWith(FILES);
    await expectRefusal(
      `play --scene walk.py --policy back.py --batch 4 ${RUN}`,
      /no policy here takes batches/,
      { cwd },
    );
    await expectRefusal(`play --scene walk.py --policy short.py ${RUN}`, /for each of its 11 observations/, {
      cwd,
    });
  });

  it("is refused for an archive that holds no model", async () => {
    const cwd = projectWith({ ...FILES, "notes.zip": "no archive" });
    await expectRefusal(
      `play --scene walk.py --policy notes.zip ${RUN}`,
      /notes.zip is no model that Stable-Baselines3/,
      { cwd },
    );
  });
});

it("--batch overlaps the calls to a server", async () => {
  let [open, most] = [0, 0];
  const { url } = await mockServer((_, response) => {
    most = Math.max(most, ++open);
    setTimeout(() => {
      open--;
      response.end(JSON.stringify(choosing("forward")));
    }, 2);
  });
  const play = `play --scene deadly-corridor --policy ${url} --seeds 1..4 --threads 1`;
  const alone = await tickgapJson(play);
  expect(most).toBe(1);
  expect((await tickgapJson(`${play} --batch 4`)).totals).toEqual(alone.totals);
  expect(most).toBeGreaterThan(1);
});
