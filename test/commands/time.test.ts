import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, it } from "vitest";
import { expectRefusal, tickgapJson } from "../support/cli.js";
import { FOLLOW_FILES } from "../support/follow.js";
import { PYTHON, pythonHas } from "../support/python.js";
import { projectWith } from "../support/user-files.js";

/** Ten ticks of 20 ms, with a policy that is slow on the last and notes when it is called. */
const PACED = {
  "scene.mjs": `export default { tickMs: 20, idle: 0, metrics: { ticks: { count: "ticks", better: "higher" } },
    start: () => ({ tick: 0, get done() { return this.tick === 10; }, observe() { return this.tick; },
      step() { this.tick++; }, counts: () => ({}) }) };`,
  "policy.mjs": `import { appendFileSync } from "node:fs";
    const spin = (ms) => { for (const until = performance.now() + ms; performance.now() < until; ); };
    export default { start: () => ({
      observe: (tick) => tick === 4 && spin(8),
      decide(tick) { appendFileSync("calls", performance.now() + "\\n"); spin(tick === 9 ? 8 : 0); return 0; } }) };`,
};
const TIME = "time --scene scene.mjs --policy policy.mjs";

it("times whole episodes at the pace of the tick, with the hook, and overwrites no log", async () => {
  const project = { cwd: projectWith(PACED) };
  const { log, medianMs, maxMs, ...result } = await tickgapJson(`${TIME} --calls 12 --warm-up 3`, project);
  expect(result).toMatchObject({ calls: 20, episodes: 2 });
  const linesOf = (file) => readFileSync(join(project.cwd, file), "utf8").trim().split("\n");
  const calledMs = linesOf("calls").slice(-20).map(Number);
  expect(calledMs[19] - calledMs[0]).toBeGreaterThan(18 * 20);
  for (const line of linesOf(log).filter((each) => /,[49]$/.test(each)))
    expect(Number.parseFloat(line)).toBeGreaterThan(7.9);

  const read = await tickgapJson(`schedule latency:${log}`, project);
  expect(read).toMatchObject({ samples: 20, successful: 20, status: ["status"], medianMs, maxMs });
  await expectRefusal(`${TIME} --out ${log}`, /latency.csv exists/, project);
  await tickgapJson(`${TIME} --calls 1`, project);
  expect(readdirSync(project.cwd)).toContain("latency-2.csv");
});

it("stops at its duration, and says so if that is within the first episode", async () => {
  const { calls, episodes, warnings } = await tickgapJson(`${TIME} --duration 100ms`, {
    cwd: projectWith(PACED),
  });
  expect([calls <= 6, episodes, warnings[0]]).toEqual([
    true,
    0,
    expect.stringMatching(/No episode ended within 100ms/),
  ]);
});

it.skipIf(!pythonHas("gymnasium"))(
  "counts Python's hook, and waits for results that are computed later",
  async () => {
    const cwd = projectWith({
      ...FOLLOW_FILES,
      "scene.py": FOLLOW_FILES["scene.py"].replace("ticks == 30", "ticks == 3"),
      "lazy.py": `
import time, numpy as np
from tickgap import Chunk
clock = [0]
time.perf_counter = lambda: clock[0]
class Later:
    def block_until_ready(self):
        clock[0] += 0.07
    def tolist(self):
        return [0, 0]
def observe(observation):
    clock[0] += 0.002
policy = lambda observation: Chunk([Later(), Later()])
`,
    });
    const result = await tickgapJson(`time --scene scene.py --policy lazy.py --python ${PYTHON} --calls 3`, {
      cwd,
    });
    expect(result).toMatchObject({ minMs: 72, maxMs: 72 });
  },
);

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
    expect(lines.slice(4, 8).map((line) => line.split(",ok,")[1])).toEqual(["1,18", "1,24", "2,0", "2,6"]);
    await expectRefusal(`${timing} --policy queued.py`, /queue of its own/, { cwd });
  },
);
