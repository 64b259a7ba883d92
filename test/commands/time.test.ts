import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, it } from "vitest";
import { expectRefusal, scratchFolder, tickgapJson } from "../support/cli.js";
import { FOLLOW_FILES } from "../support/follow.js";
import { PYTHON, pythonHas } from "../support/python.js";
import { projectWith } from "../support/user-files.js";

it("writes a log that a schedule reads with the same figures, and overwrites none", async () => {
  const project = { cwd: scratchFolder() };
  const { log, medianMs, maxMs } = await tickgapJson("time --policy original --calls 120", project);
  const read = await tickgapJson(`schedule latency:${log}`, project);
  expect(read).toMatchObject({ samples: 120, successful: 120, status: ["status"], medianMs, maxMs });
  await expectRefusal(`time --policy original --out ${log}`, /latency.csv exists/, project);
  await tickgapJson("time --policy original", project);
  expect(readdirSync(project.cwd).sort()).toEqual(["latency-2.csv", "latency.csv"]);
});

it.skipIf(!pythonHas("gymnasium"))(
  "times the policy alone, after the warm-up, and a queue's calls as one",
  async () => {
    const cwd = projectWith({
      ...FOLLOW_FILES,
      // A clock that only this policy moves: by a second on its first call, and by 10 ms on each later one.
      "slow.py": `
import time
from queued import make_policy as queued
calls = []
time.perf_counter = lambda: 0.01 * len(calls) + bool(calls)
def make_policy(seed):
    inner = queued(seed)
    return lambda observation: calls.append(0) or inner(observation)
`,
    });
    const timing = `time --scene scene.py --python ${PYTHON} --calls 8 --warm-up 2 --seeds 1..9`;
    const result = await tickgapJson(`${timing} --policy slow.py,queue=8,execute=6`, { cwd });
    expect(result).toMatchObject({ minMs: 80, maxMs: 80, lateShare: 1, chunkLength: 8 });
    const lines = readFileSync(join(cwd, result.log), "utf8").split("\n");
    expect(lines.slice(1, 5).map((line) => line.split(",ok,")[1])).toEqual(["1,12", "1,18", "1,24", "2,0"]);
    await expectRefusal(`${timing} --policy queued.py`, /queue of its own/, { cwd });
  },
);
