// The rules of timing, and what a verdict may claim, through the commands.
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, it } from "vitest";
import { expectRefusal, ROOT, tickgap, tickgapJson } from "../support/cli.js";
import { FOLLOW_FILES, FOLLOW_SCENE } from "../support/follow.js";
import { PYTHON, pythonHas } from "../support/python.js";
import { projectWith } from "../support/user-files.js";

/** The score is 100 less the mean age of the actions, in ticks, times the cost of a tick. Idling scores about 0. */
const ageScene = ({ more = "", cost = 1, start = "seed" } = {}) => `
export default { tickMs: 20, idle: -1000, ${more}
  metrics: { score: { count: "score", better: "higher", margin: 5 } },
  teacher: { start: () => ({ decide: ([tick]) => tick }) },
  start: (seed) => ({ tick: 0, score: 100, get done() { return this.tick === 200; },
    observe() { return [this.tick, ${start}]; },
    step(seen) { this.score -= seen < 0 ? 0.5 : (${cost} * (this.tick - seen)) / 200; this.tick++; },
    counts() { return { score: this.score }; } }) };`;
const inScene = (settings, files = {}) => ({ cwd: projectWith({ "age.mjs": ageScene(settings), ...files }) });
const AGE = "--scene age.mjs --policy teacher --seeds 1..100";
const said = async (command, project) => (await tickgap(command, project)).stdout.replace(/\s+/g, " ");
const logOf = (latencies) => ["latency_ms,status", ...latencies.map((latency) => `${latency},ok`)].join("\n");

describe("the lag", () => {
  it("is 1 unless it is stated, and the output gives a delay that rounding has changed", async () => {
    const project = inScene();
    const { timing, delays } = await tickgapJson(`play ${AGE} --schedule fixed:60ms`, project);
    expect([timing.lag, delays]).toEqual([1, undefined]);
    expect(await said(`play ${AGE} --schedule fixed:60ms --lag 0`, project)).toContain(
      "60 ms becomes a delay of 40 ms",
    );
    expect(await said("schedule fixed:50ms --tick 20ms")).toContain("50 ms becomes a delay of 60 ms");
  });

  it.each(["cure", "split", "sweep --budget-ticks 2"])(
    "keeps %s from calling a latency harmless when it costs too much",
    async (command) => {
      const run = `${command} ${AGE} --schedule fixed:19ms`;
      const [costly, cheap] = [await said(run, inScene({ cost: 30 })), await said(run, inScene())];
      expect(costly).toMatch(/1 tick late, which costs teacher 30\.\d/);
      expect(costly).not.toMatch(/needs no|is enough|loses less than the margin/);
      expect(cheap).toMatch(/needs no|loses less than the margin/);
    },
  );

  it("is left out of cure's paused score, with the observation delay", async () => {
    const { policies } = await tickgapJson(`cure ${AGE} --schedule paused --observation-delay 2`, inScene());
    expect(policies.teacher).toMatchObject({
      paused: { estimate: 100 },
      loss: { estimate: expect.closeTo(1.985, 9) },
    });
  });
});

describe("a period", () => {
  it("tells latencies within it apart, and skips no tick for them", async () => {
    const project = inScene({ more: "periodMs: 80," });
    const results = [];
    for (const latency of ["20ms", "80ms", "100ms"])
      results.push(await tickgapJson(`play ${AGE} --schedule fixed:${latency}`, project));
    expect(results.map(({ metrics }) => Math.round(100 - metrics.score.estimate))).toEqual([3, 7, 11]);
    expect(results.map(({ skippedShare }) => skippedShare)).toEqual([0, 0, expect.closeTo(0.5, 1)]);
    expect((await tickgapJson(`play ${AGE} --schedule none --period tick`, project)).totals.decisions).toBe(
      20_000,
    );
  });

  it("sets how many requests a pipeline needs, and its skipped share outlives the run", async () => {
    const project = inScene();
    const { policies } = await tickgapJson(`cure ${AGE} --period 40ms --schedule fixed:100ms`, project);
    expect(policies.teacher.cures.find(({ name }) => name === "pipeline").inflight).toBe(3);
    const { splits } = await tickgapJson(
      `split ${AGE} --period 40ms --schedule fixed:100ms --out out`,
      project,
    );
    const again = await tickgapJson(
      "analyze out/episodes.csv --metric score --schedule fixed:100ms",
      project,
    );
    expect(again.splits[0].skippedShare).toBe(splits[0].skippedShare);
  });
});

describe("a short log", () => {
  // Every fifth request takes three ticks.
  const logs = (requests) => ({
    "log.csv": logOf(Array.from({ length: requests }, (_, at) => (at % 5 === 2 ? 55 : 10 + (at % 7)))),
  });
  const run = `${AGE} --schedule log.csv`;

  it("is called harmless only if its slow version is too", async () => {
    const [short, long] = [15, 3000].map((requests) =>
      inScene({ cost: 1.2, more: "lag: 0," }, logs(requests)),
    );
    const remedyIn = async (project) =>
      (await tickgapJson(`split ${run}`, project)).splits[0].policies.teacher;
    expect(await remedyIn(short)).toMatchObject({
      remedy: "inconclusive",
      slowLog: { requests: 15, holds: false },
    });
    expect(await remedyIn(long)).toMatchObject({ remedy: "none", slowLog: { holds: true } });
    expect(await said(`cure ${run}`, short)).toMatch(
      /cannot show whether teacher needs a speed-up.*may not be on a pessimistic resample/,
    );
    expect(await said(`cure ${run}`, long)).toMatch(/needs no speed-up.*stall that hits under 0.1% of them/);
    const { budgets } = await tickgapJson(`sweep ${run} --budget-ticks 2`, short);
    expect(budgets.teacher.speedUps[0]).toMatchObject({
      end: "unsettled",
      speedUp: expect.toSatisfy((times) => times > 1),
    });
  });

  it("is not called harmless when its slow version cannot be played", async () => {
    const project = inScene({}, { "log.csv": logOf([15, 16]) });
    const { splits } = await tickgapJson(`split ${run},timeout=20ms`, project);
    expect(splits[0].policies.teacher.remedy).toBe("inconclusive");
  });
});

it("asks for no speed-up of a latency that costs nothing, but says that too few seeds leave it unsettled", async () => {
  const [project, run] = [
    inScene({ cost: 0.01 }),
    "cure --scene age.mjs --policy teacher --schedule fixed:100ms",
  ];
  const leastOn = async (seeds) =>
    (await tickgapJson(`${run} --seeds ${seeds}`, project)).policies.teacher.leastSpeedUp;
  expect(await leastOn("1..200")).toMatchObject({ factor: 1, scan: [{ factor: 1 }] });
  expect(await leastOn("1..20")).toMatchObject({ factor: null, isUnsettled: true });
});

it.each(["play", "split", "cure"])(
  "%s counts the one episode of a scene that ignores its seed once",
  async (command) => {
    const project = inScene({ start: "0" });
    const { intervalMethod, warnings } = await tickgapJson(
      `${command} ${AGE} --schedule fixed:40ms`,
      project,
    );
    expect([intervalMethod, warnings.join()]).toEqual(["none", expect.stringMatching(/ignores its seed/)]);
    expect((await tickgapJson(`${command} ${AGE} --schedule iid:20%`, project)).intervalMethod).toBe(
      "bootstrap",
    );
  },
);

it.skipIf(!pythonHas("mujoco"))(
  "plays the manual's finer MuJoCo task as the usual one, and tells 2 ms from 7 ms",
  async () => {
    const [, recipe] = /```python\n(TICK, PERIOD.*?)```/s.exec(
      readFileSync(join(ROOT, "docs/python.md"), "utf8"),
    );
    const project = {
      cwd: projectWith({
        "fine.py": `import gymnasium\n${recipe}`,
        "stands.py": "policy = lambda seen: (-4 * seen[2:5] - 0.1 * seen[8:11]).clip(-1, 1)",
      }),
    };
    const returnIn = async (scene, schedule) =>
      (
        await tickgapJson(
          `play --scene ${scene} --policy stands.py --python ${PYTHON} --seeds 1..2 --schedule ${schedule}`,
          project,
        )
      ).totals.return;
    const usual = await returnIn("gym:Hopper-v5 --tick 8ms --idle [0,0,0]", "paused");
    expect((await returnIn("fine.py", "paused")) / usual).toBeCloseTo(1, 1);
    expect(await returnIn("fine.py", "fixed:2ms")).not.toBe(await returnIn("fine.py", "fixed:7ms"));
  },
);

describe.skipIf(!pythonHas("gymnasium"))("a Python scene", () => {
  const scene = (declared) => FOLLOW_SCENE.replace(/^TICK.*/m, `TICK, IDLE = "50ms", [0, 0]\n${declared}`);
  const withScene = (declared, files = {}) => ({
    cwd: projectWith({ ...FOLLOW_FILES, "scene.py": scene(declared), ...files }),
  });
  const PLAY = `play --scene scene.py --python ${PYTHON} --seeds 1..2 --schedule fixed:150ms`;

  it("needs a waiting rule for continuous chunks, and none for single actions", async () => {
    await expectRefusal(
      `${PLAY} --policy chunks.py`,
      /^error: A policy answers in chunks.*--on-skip or ON_SKIP/,
      withScene(""),
    );
    expect((await tickgapJson(`${PLAY} --policy single.py`, withScene(""))).timing).toMatchObject({
      lag: 1,
      onSkip: "repeat",
    });
  });

  it("plays the rule and the period that it declares as it does the flags", async () => {
    const declared = await tickgapJson(
      `${PLAY} --policy chunks.py,execute=2`,
      withScene('ON_SKIP, PERIOD = "keep:-1", "10Hz"'),
    );
    const project = withScene("");
    const given = (rule) =>
      tickgapJson(`${PLAY} --policy chunks.py,execute=2 --period 100ms --on-skip ${rule}`, project);
    expect((await given("keep:1")).metrics).toEqual(declared.metrics);
    expect((await given("keep:0")).metrics).not.toEqual(declared.metrics);
  });

  it.each([
    ['ON_SKIP = "stop"', /scene.py: ON_SKIP: expected repeat/],
    ['ON_SKIP = "keep:2"', /scene.py: keep:2 names the component 2/],
    ["PERIOD = 0.1", /PERIOD is the control period, and must be a text/],
    ['PERIOD = "70ms"', /scene.py: PERIOD: .*whole multiple/],
  ])("refuses %s", (declared, message) =>
    expectRefusal(`${PLAY} --policy single.py`, message, withScene(declared)),
  );

  it("warns of a tick that its own step does not fit in, and points to --period", async () => {
    const run = `--scene gym:CartPole-v1 --idle 0 --policy examples/cartpole/ppo.py --python ${PYTHON} --schedule fixed:5ms`;
    const warningsAt = async (tick) =>
      (await tickgapJson(`play ${run} --seeds 1..5 --tick ${tick}`)).warnings.join();
    expect(await warningsAt("10ms")).toMatch(/tick of 10 ms is no whole multiple of the 20 ms/);
    expect(await warningsAt("40ms")).not.toMatch(/multiple/);
    expect(await said(`cure ${run} --seeds 1..20 --tick 20ms --margin 25`)).toMatch(/1 tick late.*--period/);
  });

  it.each(["repeat", "keep:0"])(
    "gives memory= only the answers that have arrived, when it waits by %s",
    async (rule) => {
      const project = withScene("", {
        "scene.py": scene("").replace("-miss,", "float(action[0]),"),
        "counts.py": `policy = lambda observation: [observation["last_decisions"][0] + 1 / 64, 0]`,
      });
      const { totals } = await tickgapJson(
        `${PLAY},inflight=3 --policy counts.py,memory=1 --on-skip ${rule}`,
        project,
      );
      // Each answer builds on that of three ticks before, and 27 of them are played in each of two episodes.
      expect(totals.return).toBeCloseTo((2 * 3 * 45) / 64, 2);
    },
  );

  it("shows a hook the ticks before the first answered request too", async () => {
    const project = withScene("", {
      "log.csv": "latency_ms,status\n120,500\n120,500\n40,200\n",
      "hooked.py": `
def make_policy(seed):
    seen = []
    def policy(observation, timing):
        assert len(seen) == timing.tick + 1
        return [0, 0]
    policy.observe = seen.append
    return policy
`,
    });
    const { totals } = await tickgapJson(
      `${PLAY.replace("1..2", "1..6").replace("fixed:150ms", "log.csv")} --policy hooked.py,queue=1`,
      project,
    );
    expect(totals.decisions).toBeGreaterThan(6);
  });
});
