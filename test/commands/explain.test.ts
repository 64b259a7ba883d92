import { readFileSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, it } from "vitest";
import { surveyJob } from "../../src/commands/explain/job.js";
import { defendTheCenter } from "../../src/doom/defend-the-center/scene.js";
import { independentHost } from "../../src/emulator/markov-host.js";
import { playEpisode } from "../../src/emulator/play-episode.js";
import { statelessPolicy } from "../../src/engine/policy.js";
import { policySpec } from "../../src/loaders/policies.js";
import { parseScene } from "../../src/loaders/scenes.js";
import { parseSchedule, resolveSchedule } from "../../src/schedules/schedules.js";
import { sum } from "../../src/stats/moments.js";
import { augment } from "../../src/theory/process.js";
import { compareExactly, expectedReturn } from "../../src/theory/values.js";
import { readWorld } from "../../src/theory/world-file.js";
import { expectRefusal, ROOT, scratchFile, scratchFolder, tickgap, tickgapJson } from "../support/cli.js";
import { PYTHON, pythonHas } from "../support/python.js";
import { choosing, mockServer } from "../support/server.js";

const TRACKING = "explain --scene examples/tracking.json";
const kindsOf = (errors) => errors.map(({ teacher, policy }) => `${policy} for ${teacher}`);

describe("explain on Doom", () => {
  const actionOf = (wanted) => defendTheCenter.actions.find(({ name }) => name === wanted).action;
  const COSTLY = [actionOf("turn-right"), actionOf("turn-left")];
  const FREE = [actionOf("strafe-left"), actionOf("strafe-right")];

  async function accuracyWith(...swaps) {
    const teacher = defendTheCenter.teacher.start(0);
    const swapped = new Map(swaps);
    const policy = statelessPolicy((observation, tick) => {
      const action = teacher.decide(observation, tick);
      return swapped.get(action) ?? action;
    });
    const schedule = resolveSchedule("iid:8%", defendTheCenter);
    const counts = [];
    for (let seed = 1; seed <= 30; seed++)
      counts.push((await playEpisode(defendTheCenter, policy, schedule, seed)).counts);
    return (100 * sum(counts.map(({ hits }) => hits))) / sum(counts.map(({ shots }) => shots));
  }

  it("ranks a costly planted error above a free one, and each gain equals a replay without that error", async () => {
    const planted = scratchFile(
      "planted.mjs",
      `import { defendTheCenter } from ${JSON.stringify(join(ROOT, "dist/doom/defend-the-center/scene.js"))};
       const teacher = defendTheCenter.teacher.start(0);
       const swapped = new Map(${JSON.stringify([COSTLY, FREE])});
       export const policy = (observation) => swapped.get(teacher.decide(observation)) ?? teacher.decide(observation);`,
    );
    const { errors, disagreement, quality } = await tickgapJson([
      "explain",
      "--policy",
      planted,
      "--seeds",
      "1..30",
    ]);
    expect(kindsOf(errors)).toEqual(["turn-left for turn-right", "strafe-right for strafe-left"]);
    const both = await accuracyWith(COSTLY, FREE);
    expect(errors[0].gain.estimate).toBeCloseTo((await accuracyWith(FREE)) - both, 9);
    expect(errors[1].gain.estimate).toBeCloseTo((await accuracyWith(COSTLY)) - both, 9);
    expect(quality.estimate).toBeCloseTo((await accuracyWith()) - both, 9);
    expect(errors[0].gain.low).toBeGreaterThan(errors[1].gain.high);
    expect(errors[0].share + errors[1].share).toBeCloseTo(disagreement, 12);
    for (const { state } of errors[0].examples) expect(state).toMatch(/^enemy right/);
  });

  it("asks a server nothing before an error's first time, and finds what a script that is always asked does", async () => {
    const rule = (state) => (state.includes("ahead") ? "fire" : "turn-left");
    const { url, requests } = await mockServer((body) => choosing(rule(JSON.stringify(body.state))));
    const calls = scratchFile("calls", "");
    const script = scratchFile(
      "same.mjs",
      `import { appendFileSync } from "node:fs";
       import { defendTheCenter as scene } from ${JSON.stringify(join(ROOT, "dist/doom/defend-the-center/scene.js"))};
       export function policy(seen) {
         appendFileSync(${JSON.stringify(calls)}, "x");
         return scene.actions.find(({ name }) => name === (${rule})(scene.sentences.plain(seen))).action;
       }`,
    );
    const errorsOf = async (policy) =>
      (await tickgapJson(["explain", "--policy", `mine=${policy}`, "--seeds", "1..3", "--threads", "1"]))
        .errors;
    const errors = await errorsOf(url);
    expect(errors).toEqual(await errorsOf(script));
    expect(errors.length).toBeGreaterThan(3);
    expect(requests.length).toBeLessThan(0.92 * readFileSync(calls).length);
  });

  it("finds no unseen sentence in a decider's training games, and some in its own play", async () => {
    const input = {
      setup: { scene: parseScene("defend-the-center"), rules: {} },
      policy: policySpec("original"),
      teacher: policySpec("teacher"),
      seeds: { first: 700000, last: 700000 },
    };
    const unseenOn = async (schedule, driver) =>
      (await surveyJob.run({ ...input, schedule: parseSchedule(schedule), driver }, { timeoutMs: 1000 }))
        .unseen;
    expect(await unseenOn("paused", "teacher")).toEqual({ decisions: 0, disagreements: 0 });
    expect((await unseenOn("iid:8%", "policy")).decisions).toBeGreaterThan(50);
  });
});

describe("explain on a finite world", () => {
  it("agrees with the exact gains and rate of disagreement", async () => {
    const world = readWorld("examples/tracking.json");
    const process = augment(world, independentHost(0.08), world);
    const [teacher, student] = world.policies.values();
    const { policyReturn, disagreementRate } = compareExactly(process, teacher, student);
    const { errors, states } = await tickgapJson(`${TRACKING} --policy student --seeds 1..1000`);
    expect(kindsOf(errors)).toEqual(["fire for turn-left", "turn-left for turn-right"]);
    for (const { gain, examples } of errors) {
      const state = world.states.indexOf(examples[0].state);
      const exact = expectedReturn(process, student.with(state, teacher[state])) - policyReturn;
      expect(gain.low).toBeLessThan(exact);
      expect(gain.high).toBeGreaterThan(exact);
      expect(gain.high - gain.low).toBeLessThan(0.8);
    }
    const perTick = ({ disagreement, decisions }) => (disagreement * decisions) / (1000 * world.horizon);
    // A rate's standard error over these games is at most 0.004.
    expect(Math.abs(perTick(states[0]) - disagreementRate)).toBeLessThan(0.012);
    expect(
      Math.abs(perTick(states[1]) - compareExactly(process, student, teacher).disagreementRate),
    ).toBeLessThan(0.012);
  });

  it("names the kinds past its limit, widens intervals with their number, and saves each replay", async () => {
    const out = scratchFolder();
    const all = await tickgapJson(`${TRACKING} --policy student --threads 1`);
    const one = await tickgapJson(`${TRACKING} --policy student --threads 2 --kinds 1 --out ${out}`);
    expect(one.unmeasured).toEqual([{ ...all.errors[1], gain: undefined, gamesChanged: undefined }]);
    expect(one.warnings.join()).toMatch(/Only the 1 most frequent of 2 kinds/);
    expect(one.errors[0].gain.estimate).toBe(all.errors[0].gain.estimate);
    expect(one.errors[0].gain.low).toBeGreaterThan(all.errors[0].gain.low);
    expect(
      readFileSync(join(out, "episodes.csv"), "utf8").match(/^student with turn-left for fire,/gm),
    ).toHaveLength(100);
  });

  it("takes another teacher, and then finds that fixes do harm", async () => {
    const { stdout } = await tickgap(`${TRACKING} --policy student --teacher student,stale=2`);
    expect(stdout).toMatch(/lowers\sthe\sscore/);
  });

  it("finds nothing wrong with the teacher itself", async () =>
    expect(await tickgapJson(`${TRACKING} --policy teacher`)).toMatchObject({
      disagreement: 0,
      errors: [],
      quality: { estimate: 0 },
    }));
});

describe("explain on users' code", () => {
  // Each tick pays for the door of its number's parity. The doors' names change as the game goes on.
  const sceneWith = (parts) =>
    scratchFile(
      "doors.mjs",
      `export default {
        tickMs: 10, lag: 0, idle: 0, metrics: { misses: { count: "misses", better: "lower" } }, ${parts}
        start() {
          return { tick: 0, done: false, misses: 0, observe() { return { tick: this.tick }; },
            counts() { return { misses: this.misses }; },
            step(door) { this.misses += Number(door !== this.tick % 2); this.done = ++this.tick === 10; } };
        } };`,
    );
  const DOORS = `candidates: ({ tick }) => [0, 1].map((action) => ({ name: (tick < 4 ? "early" : "late") + action, description: "", action })),`;
  const policyOf = (code) => scratchFile("policy.mjs", code);
  const explainDoors = (parts, policy, ...flags) => [
    ...["explain", "--schedule", "paused", "--seeds", "1..5", "--scene", sceneWith(parts)],
    ...["--policy", policyOf(policy), ...flags],
  ];

  it("handles changing candidates, a cost, an awaited policy, and a teacher that counts what it sees", async () => {
    const counting = policyOf(
      "export function makePolicy() { let seen = 0; return async () => seen++ % 2; }",
    );
    const { errors, disagreement } = await tickgapJson(
      explainDoors(DOORS, "export const policy = async () => 0;", "--teacher", counting),
    );
    expect(disagreement).toBe(0.5);
    expect(errors).toMatchObject([
      { teacher: "late1", policy: "late0", share: 0.3, gain: { estimate: 3 } },
      { teacher: "early1", policy: "early0", share: 0.2, gain: { estimate: 2 } },
    ]);
    const [{ tick, state }] = errors[0].examples;
    expect(state).toBe(`{"tick":${tick}}`);
  });

  it("refuses a scene without a teacher or without named actions, and more than one schedule", async () => {
    const policy = "export const policy = () => 0;";
    await expectRefusal(explainDoors(DOORS, policy), /no teacher to compare with/);
    await expectRefusal(explainDoors("", policy, "--teacher", "idle"), /needs discrete actions/);
    await expectRefusal("explain --schedule none iid:5%", /one policy and one schedule/);
  });

  it.skipIf(!pythonHas("gymnasium"))(
    "takes a Gymnasium Discrete space, where one kind of error is the whole gap",
    async () => {
      const left = scratchFile("left.py", "def policy(observation):\n    return 0\n");
      const { errors, quality } = await tickgapJson(
        `explain --python ${PYTHON} --scene gym:CartPole-v1 --tick 20ms --idle 0 --lag 0 --teacher examples/cartpole/teacher.py --policy ${left} --seeds 1..5 --threads 1`,
      );
      expect(kindsOf(errors)).toEqual(["0 for 1"]);
      expect(errors[0].gain).toEqual(quality);
      expect(quality.low).toBeGreaterThan(100);
    },
  );
});
