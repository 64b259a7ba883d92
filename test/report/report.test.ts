import { readFileSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, it } from "vitest";
import { htmlReport } from "../../dist/commands/html-report.js";
import { splitRows } from "../../src/stats/split.js";
import { contentsOf, ROOT, scratchFolder, tickgapJson } from "../support/cli.js";

const PLAN = {
  command: "analyze",
  options: { file: "-a.csv", teacher: "-1", lowerIsBetter: true },
  files: {},
  tickgap: "0",
};

/** `levels` gives each arm's mean with no waiting and on the schedule. */
function rowsOf(levels, games) {
  return Object.entries(levels).flatMap(([arm, means]) =>
    means.flatMap((mean, waits) =>
      Array.from({ length: mean === null ? 0 : games }, (_, seed) => ({
        ...{ arm, schedule: waits ? "slow" : "none", seed, game: seed, ticks: 10, decisions: 9 },
        counts: { score: mean + Math.sin(seed * (mean + 1)), never: 0 },
      })),
    ),
  );
}

function resultOf(levels, definition = {}, games = 8) {
  const rows = rowsOf(levels, games);
  const analysis = splitRows(rows, {
    metric: "score",
    definition: { count: "score", better: "higher", margin: 2, ...definition },
    policies: Object.keys(levels).filter((arm) => arm !== "teacher"),
    schedules: ["slow"],
  });
  return { version: 2, scene: null, ...analysis, rows, plan: PLAN };
}

const SQUARE = { teacher: [90, 80], mine: [85, 60] };
const MANY = Object.fromEntries(
  Array.from({ length: 40 }, (_, index) => [`${"long".repeat(50)}${index}`, [80, index]]),
);

describe("htmlReport", () => {
  it.each([
    [
      "a full square",
      resultOf(SQUARE),
      /mine loses 2\d.* to latency, and is [\d.]+ behind the teacher at the same latency/,
    ],
    ["a policy that beats its teacher", resultOf({ teacher: [90, 80], mine: [99, 95] }), /\(a gain\)/],
    [
      "a cost",
      resultOf({ teacher: [1, 5], mine: [9, 20] }, { better: "lower" }),
      /worse in 8, the same in 0/,
    ],
    [
      "worse decisions that lateness hides",
      resultOf({ teacher: [90, 50], mine: [70, 50] }),
      /Neither is enough alone/,
    ],
    [
      "worse decisions that lateness causes",
      resultOf({ teacher: [90, 90], mine: [90, 50] }),
      /mine gains most from .*, which would gain 40.*cannot show whether that is enough/s,
    ],
    [
      "a remedy that alone does harm",
      resultOf({ teacher: [90, 70], mine: [50, 60] }, {}, 100),
      /Start with retraining, since a speed-up alone would lower the score/,
    ],
    ["no teacher", resultOf({ mine: [85, 60] }), /against itself at zero latency/],
    ["no policy", resultOf({ teacher: [90, 80] }), /latency costs the teacher/],
    [
      "no episodes without waiting",
      resultOf({ teacher: [null, 80], mine: [null, 60] }),
      /behind the teacher at the same latency/,
    ],
    ["an undefined ratio", resultOf(SQUARE, { per: "never" }), /cannot be split/],
    ["one game", resultOf(SQUARE, {}, 1), /play enough seeds for intervals/],
    ["40 policies with long labels", resultOf({ ...SQUARE, ...MANY }), /more in result\.json/],
  ])("shows %s", async (_, result, expected) => {
    const files = await htmlReport(result);
    expect(files["report.html"]).toMatch(expected);
    expect(Object.values(files).join()).not.toMatch(/NaN|Infinity|="undefined"|\bnull\b/);
    expect(files["report.html"].length).toBeLessThan(200_000);
  });

  it("draws a waterfall's bars in proportion to the components", async () => {
    const result = resultOf(SQUARE);
    const { "report-waterfall.svg": svg } = await htmlReport(result);
    const [time, quality] = ["#e69f00", "#0072b2"].map((colour) =>
      Number(new RegExp(`<rect[^>]*fill="${colour}"[^>]*>`).exec(svg)[0].match(/width="(.*?)"/)[1]),
    );
    const [split] = result.splits;
    expect(quality / time).toBeCloseTo(split.policies.mine.quality.estimate / split.time.estimate, 3);
  });

  it("stays small with 100,000 games", async () => {
    const rows = rowsOf({ teacher: [null, 80], mine: [null, 60] }, 100_000);
    const { "report.html": page } = await htmlReport({ ...resultOf(SQUARE), games: 100_000, rows });
    expect(page).toContain("Of 100,000 episodes, the policy did worse in 100,000");
    expect(page.length).toBeLessThan(200_000);
  });

  it("keeps a value that starts with a dash from being read as a flag", async () => {
    const { "report.html": page } = await htmlReport(resultOf(SQUARE));
    expect(page.replace(/<.*?>/g, "")).toContain("tickgap analyze ./-a.csv --lower-is-better --teacher=-1");
  });

  it("drew the picture in the docs, and keeps the replay out of the JSON", async () => {
    const out = scratchFolder();
    const result = await tickgapJson(`split --policy original --out ${out}`);
    expect(contentsOf(out)["report-waterfall.svg"]).toBe(readFileSync(join(ROOT, "docs/split.svg"), "utf8"));
    expect(result).not.toHaveProperty("exhibits");
  });
});
