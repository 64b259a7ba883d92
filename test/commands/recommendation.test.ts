import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, it } from "vitest";
import { deploymentOf } from "../../src/commands/cure/board.js";
import { choose } from "../../src/commands/cure/recommend.js";
import { createRandom } from "../../src/engine/random.js";
import { Scores } from "../../src/stats/scores.js";
import { expectRefusal, scratchFolder, tickgap, tickgapJson } from "../support/cli.js";

const flat = (text) => text.replace(/\s+/g, " ");

describe("with known truths", () => {
  /** Each cure is its effort and its true gain. The choice is made on one set of seeds, and measured on another. */
  function simulate(run, cures, margin) {
    const random = createRandom(run, "cures");
    const normal = () => random() + random() + random() + random() - 2;
    const deployments = [[], ...cures.map(([effort, gain], at) => [{ name: `cure${at}`, effort, gain }])].map(
      (changes) => deploymentOf(changes, []),
    );
    const truthOf = ({ changes }) => changes[0]?.gain ?? 0;
    const scoresOf = (played) => {
      const starts = Array.from({ length: 40 }, normal);
      const rows = played.flatMap((each) =>
        starts.map((start, seed) => ({
          ...{ arm: "p", schedule: "s", variant: each.name, seed, game: seed, ticks: 1, decisions: 1 },
          counts: { score: start + truthOf(each) + normal() },
        })),
      );
      return new Scores(rows, { count: "score", better: "higher", margin });
    };
    const chosen = choose(scoresOf(deployments), "p", deployments);
    const fresh = scoresOf([...new Set([deployments[0], chosen])]);
    return {
      chosen,
      truth: truthOf(chosen),
      gain: fresh.lead(fresh.of("p", chosen.name), fresh.of("p", "today")).interval(),
    };
  }
  const share = (runs, test) =>
    Array.from({ length: runs }, (_, run) => test(run)).filter(Boolean).length / runs;

  it("the gain's interval covers the truth, although the best of many close cures was chosen", () => {
    const cures = Array.from({ length: 10 }, (_, at) => ["setting", 0.5 + at / 100]);
    const covers = (run) => {
      const { truth, gain } = simulate(run, cures, 0.05);
      return gain.low <= truth && truth <= gain.high;
    };
    expect(share(1000, covers)).toBeGreaterThanOrEqual(0.93);
  });

  it("of cures that do nothing, one is rarely confirmed", () => {
    const cures = new Array(10).fill(["setting", 0]);
    expect(share(1000, (run) => simulate(run, cures, 0.01).gain.low > 0)).toBeLessThanOrEqual(0.05);
  });

  it.each([0.4, undefined])("a free cure that ties with hardware wins, with the margin %s", (margin) => {
    const cures = [
      ["hardware", 2],
      ["hardware", 2],
      ["setting", 2],
      ["setting", 0],
    ];
    expect(share(200, (run) => simulate(run, cures, margin).chosen.name === "cure2")).toBeGreaterThanOrEqual(
      0.95,
    );
  });
});

/** The policy answers with its tick, so a scene can reward any pattern of fresh, stale and idle actions. */
function project(scenes) {
  const cwd = scratchFolder();
  for (const [name, reward] of Object.entries(scenes))
    writeFileSync(
      join(cwd, name),
      `export default { tickMs: 10, idle: [-1, -1], onSkip: "repeat", metrics: { return: { count: "return", better: "higher" } },
  start(seed) { let [total, last] = [(seed * 7919) % 13 / 13, -1];
    return { tick: 0, get done() { return this.tick === 60; }, observe() { return this.tick; }, counts: () => ({ return: total }),
      step([planned]) { const [age, isIdle, isNew] = [this.tick - planned, planned < 0, planned !== last]; last = planned;
        total += (${reward}) * (1 + ((seed * 31 + this.tick++) % 7) / 100); } }; } };`,
    );
  writeFileSync(join(cwd, "policy.mjs"), "export const policy = (tick) => [tick, tick];");
  return { cwd };
}
const RUN = "--policy policy.mjs --seeds 1..20 --forecast-ticks 0";

it("combines changes that lose alone, confirms them on fresh seeds, and gives the command that plays them", async () => {
  // Only actions of the one age 5 count, and a repeated one does harm. Padding alone and idling alone make it worse.
  const place = project({
    "scene.mjs": "isIdle ? -0.05 : age === 0 ? 0.2 : !isNew ? 0 : age === 5 ? 1 : 0.2",
  });
  writeFileSync(join(place.cwd, "log.csv"), `latency_ms,status\n${"15,ok\n25,ok\n45,ok\n".repeat(40)}`);
  const result = await tickgapJson(`cure --scene scene.mjs ${RUN} --schedule log.csv --margin 1`, place);
  const { recommended } = result.policies.policy;
  expect(recommended).toMatchObject({
    changes: ["pad", "pipeline"],
    effort: "throughput",
    seeds: "21..40",
    confirmed: true,
  });
  expect(recommended.controller).toMatchObject({ pad: "50ms", inflight: 5, tick: "10ms" });
  const played = await tickgapJson(recommended.command.split(" ").slice(1), place);
  expect(played.metrics.return.estimate).toBe(recommended.score.estimate);
});

it("recommends no change where none gains, and leaves out what cannot alter an episode", async () => {
  const place = project({ "scene.mjs": "isIdle ? 0 : 1" });
  const own = (await tickgapJson(`cure --scene scene.mjs ${RUN} --schedule fixed:10ms --margin 3`, place))
    .policies.policy;
  expect(own.recommended).toMatchObject({ changes: [], effort: "none", confirmed: false });
  expect(own.cures).toEqual([]);
  expect(own.withoutEffect).toEqual(expect.arrayContaining(["other-hold", "keep:-1", "faster-2x"]));
  const { stdout } = await tickgap(`cure --scene scene.mjs ${RUN} --schedule fixed:10ms --out out`, place);
  expect(flat(stdout)).toContain("10 ms is exactly 1 tick, and any real overhead makes it 2.");
});

it("speeds up each stage by itself, and says what is jerkier", async () => {
  const place = project({ "scene.mjs": "isIdle ? 0 : 1 / (1 + age)" });
  writeFileSync(join(place.cwd, "log.csv"), `camera_ms,inference_ms\n${"20,40\n".repeat(30)}`);
  const { cures } = (
    await tickgapJson(`cure --scene scene.mjs ${RUN} --schedule log.csv,column=camera_ms+inference_ms`, place)
  ).policies.policy;
  const named = Object.fromEntries(cures.map((cure) => [cure.name, cure]));
  for (const [name, latency] of [
    ["faster-4x:inference_ms", 30],
    ["faster-2x:camera_ms", 50],
    ["faster-4x", 15],
  ]) {
    const { metrics } = await tickgapJson(
      `play --scene scene.mjs --policy policy.mjs --seeds 1..20 --schedule fixed:${latency}ms`,
      place,
    );
    expect(named[name].score.estimate).toBe(metrics.return.estimate);
  }
  expect(named["faster-4x"].kind).toBe("ideal");
  // Pipelined, the actions rise by 1 in each of the 54 ticks from the first answer on.
  expect(named.pipeline).toMatchObject({
    actionChange: expect.closeTo(Math.sqrt(54 / 60), 9),
    isJerkier: false,
  });
  expect(named["other-hold"].isJerkier).toBe(true);
});

it("names a task that collapses", async () => {
  const place = project({ "easy.mjs": "1", "hard.mjs": "age < 2 ? 1 : 0" });
  const command = `cure --scene easy.mjs hard.mjs ${RUN} --schedule fixed:45ms --margin 2`;
  const { tasks } = (await tickgapJson(command, place)).policies.policy;
  expect([tasks["easy.mjs"].collapses, tasks["hard.mjs"].collapses]).toEqual([false, true]);
  expect(flat((await tickgap(command, place)).stdout)).toContain("collapse in hard.mjs");
});

it("compares candidates on labelled schedules of their own, and gates one against the other", async () => {
  const place = project({ "scene.mjs": "isIdle ? 0 : 1 / (1 + age)" });
  const run =
    "--scene scene.mjs --seeds 1..20 --policy big=policy.mjs@cloud=fixed:55ms small=policy.mjs@edge=fixed:15ms --baseline big";
  for (const name of ["cure --forecast-ticks 0", "split"]) {
    const { passed, requirements, latenciesMs } = await tickgapJson(
      `${name} ${run} --require improvement>1 small:score>10`,
      place,
    );
    expect([passed, latenciesMs]).toEqual([true, { cloud: 55, edge: 15 }]);
    expect(requirements.map(({ policy, schedule }) => `${policy} ${schedule}`)).toEqual([
      "small edge",
      "small edge",
    ]);
    expect((await tickgap(`${name} ${run} --require score>10`, place)).code).toBe(1);
    await expectRefusal(`${name} ${run} --require tiny:score>1`, /"tiny" is not among/, place);
  }
  const play =
    "play --scene scene.mjs --policy policy.mjs --seeds 1..20 --schedule edge=fixed:15ms --require";
  expect([
    (await tickgap(`${play} score>10`, place)).code,
    (await tickgap(`${play} score>50`, place)).code,
  ]).toEqual([0, 1]);
  await expectRefusal("split --schedule a=fixed:50ms a=fixed:60ms", /stands for two schedules/);
});
