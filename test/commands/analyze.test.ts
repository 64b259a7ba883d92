import { join } from "node:path";
import { expect, it } from "vitest";
import { analyze } from "../../src/commands/analyze/analyze.js";
import { scratchFile, scratchFolder, tickgapJson } from "../support/cli.js";

const SEEDS = [1, 2, 3, 4, 5, 6];
const HEADER = "arm,schedule,seed,return";
/** Waiting costs the teacher 2 × seed, and the policy trails it by 1 with no waiting and by 4 with it. */
const EPISODES = SEEDS.flatMap((seed) => [
  ["teacher", "none", seed, 100.5 + seed],
  ["teacher", "slow", seed, 100.5 - seed],
  ["mine", "none", seed, 99.5 + seed],
  ["mine", "slow", seed, 96.5 - seed],
]);

const analyzeText = (text, options = {}) => analyze({ file: scratchFile("episodes", text), ...options });
const analyzeRows = (rows, options = {}, header = HEADER) =>
  analyzeText([header, ...rows].join("\n"), options);
const without = (text) => EPISODES.filter((row) => !row.join().startsWith(text));

it("splits a table that has only arm, schedule, seed and a metric", async () => {
  const { scene, games, splits, warnings } = await analyzeRows(EPISODES, { margin: 10 });
  expect({ scene, games, warnings }).toEqual({ scene: null, games: 6, warnings: [] });
  expect(splits).toMatchObject([
    {
      schedule: "slow",
      skippedShare: null,
      time: { estimate: 7 },
      policies: { mine: { quality: { estimate: 4 }, speedGain: { estimate: 10 }, remedy: "speed-up" } },
    },
  ]);
});

it.each([
  [
    "a spreadsheet's",
    `\ufeffResults\n\n;ARM;Schedule;Seed;Return\n${EPISODES.map(([arm, schedule, seed, value], index) => [index, index === 2 ? "Mine" : arm, schedule.replace("none", "None"), `${seed},0`, String(value).replace(".", ",")].join(";")).join("\r\n")}`,
    {},
  ],
  [
    "nested JSON lines",
    EPISODES.map(([policy, condition, seed, value]) =>
      JSON.stringify({ policy, condition, seed, stats: { return: value } }),
    ).join("\n"),
    {},
  ],
  [
    "other names",
    `who,delay,episode,eval/score\n${EPISODES.map(([arm, schedule, seed, value]) => [arm.replace("teacher", "expert"), schedule.replace("none", "0.0"), `ep-${seed}`, value]).join("\n")}`,
    {
      armColumn: "who",
      scheduleColumn: "delay",
      seedColumn: "episode",
      metric: "eval/score",
      teacher: "expert",
      noWaiting: "0",
    },
  ],
])("gives the same split from %s", async (_, text, options) => {
  expect((await analyzeText(text, options)).splits).toEqual((await analyzeRows(EPISODES)).splits);
});

it("reports unpaired rows, and splits the seeds that are left", async () => {
  const { games, splits, warnings } = await analyzeRows(without("mine,slow,6"));
  expect([games, splits[0].time.estimate]).toEqual([5, 6]);
  expect(warnings).toEqual([
    expect.stringMatching(/unpaired.*lines 22, 23, 24.*5 of 6 seeds: mine on slow lacks seed 6/),
  ]);
});

it.each([
  ["mine,slow,1,95.5", /repeated rows count once \(line 26\)/],
  ["mine,paused,1,3", /mine on paused is unpaired and left out \(line 26\)/],
  ["mien,slow,1,3", /mien on slow is unpaired and left out \(line 26\)/],
])("reports the extra row %s, and lets it change nothing", async (row, warning) => {
  const { splits, warnings } = await analyzeRows([...EPISODES, row]);
  expect(splits).toEqual((await analyzeRows(EPISODES)).splits);
  expect(warnings).toEqual([expect.stringMatching(warning)]);
});

it.each([
  [
    "teacher,none",
    { quality: { estimate: 4 }, speedGain: { estimate: 10 }, gap: null },
    /no episode of teacher on none/,
  ],
  [
    "mine,none",
    { quality: { estimate: 4 }, speedGain: null, gap: { estimate: 11 } },
    /no episode of mine on none/,
  ],
  ["teacher", { quality: null, speedGain: { estimate: 10 }, gap: null }, /--teacher/],
])("loses only the contrasts that need %s", async (missing, figures, warning) => {
  const { splits, warnings } = await analyzeRows(without(missing));
  expect(splits[0].policies.mine).toMatchObject(figures);
  expect(warnings).toEqual([expect.stringMatching(warning)]);
});

it("averages a seed's runs", async () => {
  const rows = [...EPISODES.map((row) => [...row, 1]), "mine,slow,1,83.5,2"];
  const { splits } = await analyzeRows(rows, {}, `${HEADER},run`);
  expect(splits[0].policies.mine.quality.estimate).toBeCloseTo(5, 9);
});

it.each([
  [[...EPISODES, "mine,slow,1,7"], {}, /lines 5, 26: mine on slow, seed 1 is repeated with other figures/],
  [[...EPISODES, "mine,slow,7,"], {}, /line 26, column return/],
  [[...EPISODES, "mine,slow,7.5,1"], {}, /line 26, column seed/],
  [["teacher,none,1,1", "mine,slow,2,1"], {}, /rows are unpaired/],
  [EPISODES, { metric: "hits/shots" }, /no column "hits".*--metric/],
  [EPISODES, { teacher: "expert" }, /--teacher: the table has no "expert". It has teacher, mine/],
  [EPISODES, { teacher: "mine" }, /another arm of the table is named "teacher"/],
])("refuses bad table %#", (rows, options, message) =>
  expect(analyzeRows(rows, options)).rejects.toThrow(message),
);

it("reads a split's own episodes back to the same split", async () => {
  const out = scratchFolder();
  const played = await tickgapJson(
    "split --policy @both=wide-cone --policy @both=teacher,hold=2 --policy own=wide-cone@iid:20% " +
      `--schedule fixed:50ms --schedule none --seeds 1..6 --baseline own --out ${out}`,
  );
  const { scene, definition, splits, matchups } = await tickgapJson(
    `analyze ${join(out, "episodes.csv")} --metric hits/shots --baseline own`,
  );
  expect(played).toMatchObject({ scene, definition, matchups });
  expect(splits).toEqual(played.splits);
});

it("takes the schedule with no waiting from its flag", async () => {
  const file = scratchFile("e.csv", [HEADER, ...EPISODES].join("\n").replaceAll("none", "instant"));
  expect((await tickgapJson(`analyze ${file} --no-waiting instant`)).splits[0].time.estimate).toBe(7);
});

it("asks which of the columns agent and policy says who played", async () => {
  const rows = EPISODES.map((row) => ["robot", ...row]);
  const header = "agent,policy,schedule,seed,return";
  await expect(analyzeRows(rows, {}, header)).rejects.toThrow(/policy and agent.*--arm-column/);
  expect((await analyzeRows(rows, { armColumn: "policy" }, header)).splits[0].time.estimate).toBe(7);
});

it("takes a margin in percent for a rate alone, and none as large as the whole range", async () => {
  const rate = EPISODES.map(([arm, schedule, seed]) => [arm, schedule, seed, seed % 2, 1]);
  const marginOf = async (rows, options) =>
    (await analyzeRows(rows, options, `${HEADER},tries`)).definition.margin;
  expect(await marginOf(rate, { margin: "7%" })).toBe(0.07);
  expect(await marginOf(rate, { margin: "7%", metric: "return/tries" })).toBe(7);
  await expect(marginOf(rate, { margin: 5 })).rejects.toThrow(
    /from 0 to 1, so no loss could matter.*write 5%/,
  );
  await expect(marginOf(rate, { margin: "0%" })).rejects.toThrow(/--margin: expected a number above 0/);
  await expect(analyzeRows(EPISODES, { margin: "5%" })).rejects.toThrow(/for a rate, but the score 106.5/);
});

it("reads a table of one policy, which names no arm", async () => {
  const own = without("teacher").map((row) => row.slice(1));
  const { splits } = await analyzeRows(own, {}, "schedule,seed,return");
  expect(splits[0].policies.policy.speedGain.estimate).toBe(10);
});

it("refuses a table in which each episode has its own measured delay", async () => {
  const own = without("teacher").map(([arm, name, seed, score]) => [
    arm,
    name === "none" ? name : `0.1${seed}`,
    seed,
    score,
  ]);
  await expect(analyzeRows(own)).rejects.toThrow(/nothing pairs/);
});
