import { execFileSync, spawn } from "node:child_process";
import { once } from "node:events";
import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, it, vi } from "vitest";
import { BIN, expectRefusal, scratchFolder, tickgapJson } from "../support/cli.js";
import { FOLLOW_FILES } from "../support/follow.js";
import { PYTHON, pythonHas } from "../support/python.js";
import { projectWith } from "../support/user-files.js";

const inPython = (cwd, script) =>
  execFileSync(PYTHON, ["-B", "-c", `import numpy as np\nrows = dict(np.load("decisions.npz"))\n${script}`], {
    cwd,
  })
    .toString()
    .trim();
const FOLLOW = `export --scene scene.py --python ${PYTHON} --schedule fixed:150ms --lag 1 --seeds 1..7`;

it("removes the parts that a killed export has left, and no others", async () => {
  const cwd = scratchFolder();
  const parts = () => readdirSync(cwd).filter((name) => name.includes(".parts-"));
  const killed = spawn(process.execPath, [BIN, "export", "--seeds", "1..100000", "--threads", "1"], { cwd });
  try {
    await vi.waitFor(() => expect(parts()).toHaveLength(1), 20_000);
    await tickgapJson("export --seeds 1", { cwd });
    expect(parts()).toHaveLength(1);
  } finally {
    killed.kill("SIGKILL");
  }
  await once(killed, "exit");
  await tickgapJson("export --seeds 1", { cwd });
  expect(parts()).toEqual([]);
});

describe.skipIf(!pythonHas("gymnasium"))("export", () => {
  it("writes what a hand-written loop sees, with a learner in control that remembers its decisions", async () => {
    const cwd = projectWith({
      ...FOLLOW_FILES,
      "learner.py":
        "import numpy as np\npolicy = lambda seen: np.tanh(seen['state'][:2] + seen['last_decisions'][:2] - seen['last_decisions'][2:] / 2)",
    });
    await tickgapJson(`${FOLLOW} --teacher single.py --policy learner.py,memory=2`, { cwd });
    const loop = `
import learner, single, scene
env, row = scene.make_env(), 0
for seed in range(1, 8):
    (seen, _), action, last, due = env.reset(seed), np.zeros(2), np.zeros((2, 2)), {}
    for tick in range(30):
        if tick % 3 == 0 and tick + 3 < 30:
            decision = learner.policy({**seen, "last_decisions": last.ravel().astype("float32")})
            expected = {"observation/image": seen["image"], "observation/state": seen["state"], "last_decisions": last, "seed": seed,
                "tick": tick, "lands_at": tick + 3, "delay": 4 if tick > 3 else -1, "action_in_force": action, "decision": decision, "teacher_at_observation": single.policy(seen)}
            for name, value in expected.items():
                np.testing.assert_array_equal(rows[name][row], value, name)
            last, due[tick + 3] = np.array([decision, last[0]]), (decision, row)
            row += 1
        if tick in due:
            action, own = due[tick]
            np.testing.assert_array_equal(rows["teacher_at_landing"][own], single.policy(seen))
        seen = env.step(action)[0]
print(row, len(rows["seed"]), rows["observation/image"].dtype, rows["version"])`;
    expect(inPython(cwd, loop)).toBe("63 63 uint8 1");
  });

  it("takes chunks, gives the same bytes on any threads, and overwrites nothing", async () => {
    const cwd = projectWith(FOLLOW_FILES);
    const { arrays } = await tickgapJson(`${FOLLOW} --teacher chunks.py --threads 1`, { cwd });
    expect([arrays.teacher_at_landing.shape, arrays.last_decisions.shape]).toEqual([
      [63, 8, 2],
      [63, 2, 8, 2],
    ]);
    const { file } = await tickgapJson(`${FOLLOW} --teacher chunks.py --threads 2`, { cwd });
    expect(readFileSync(join(cwd, file)).equals(readFileSync(join(cwd, "decisions.npz")))).toBe(true);
    await expectRefusal(`${FOLLOW} --teacher chunks.py --out ${file}`, /decisions-2.npz exists/, { cwd });
  });

  it("refuses chunks of several lengths, and leaves nothing behind", async () => {
    const cwd = projectWith({
      ...FOLLOW_FILES,
      "ragged.py":
        "from tickgap import Chunk\npolicy = lambda seen: Chunk([[0, 0]] * (2 + int(seen['state'][2] > 2)))",
    });
    const before = readdirSync(cwd);
    await expectRefusal(
      `${FOLLOW} --teacher ragged.py --memory 0`,
      /is <f8 of shape \(\d, 2\) in one decision and/,
      { cwd },
    );
    expect(readdirSync(cwd).filter((name) => name !== "__pycache__")).toEqual(before);
  });

  it("gives a bundled scene's sentences as text, and its actions as integers", async () => {
    const cwd = scratchFolder();
    await tickgapJson("export --seeds 1..6 --schedule paused", { cwd });
    const check = `print(rows["sentence/plain"][0].endswith("ammo 25"), rows["decision"].dtype, (rows["decision"] == rows["teacher_at_landing"]).all())`;
    expect(inPython(cwd, check)).toBe("True int64 True");
  });
});
