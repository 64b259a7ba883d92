import { join } from "node:path";
import { expect, it } from "vitest";
import { expectRefusal, ROOT, scratchFile, tickgap, tickgapJson } from "../support/cli.js";

it("gives a log's figures over all its requests, from a bare path", async () => {
  const log = scratchFile("log.csv", "latency_ms,status\n10,200\n2,500\n50,200\n20,200\n");
  expect(await tickgapJson(`schedule ${log} --tick 50Hz`)).toMatchObject({
    ...{ tickMs: 20, samples: 4, successful: 3, medianMs: 15, maxMs: 50 },
    skippedShare: expect.closeTo(1 - 3 / 6, 12),
  });
});

it("shows percentiles, gaps and a timeline", async () => {
  const { stdout } = await tickgap(["schedule", `latency:${join(ROOT, "examples/latency.csv")}`]);
  expect(stdout).toMatch(/skips \d.* of 28.6 ms.*median.*p99.*Gaps.*Runs of skipped.*observes +[|.]{90}/s);
});

it("names the line of a bad latency", () =>
  expectRefusal(`schedule ${scratchFile("log.csv", "ms\n5\n-3\n")}`, /log\.csv, line 3/));

it("asks a Gymnasium scene for its tick alone", () =>
  expectRefusal("schedule fixed:60ms --scene gym:CartPole-v1", /does not state its tick\. Give --tick/));

it("gives a sweep's budget as the speed-up that a log needs", async () => {
  // At 35 Hz, 70 ms is within one tick from 2.45 times as fast, and any skip costs more than the margin.
  // The slow version of the log takes twice as long.
  const schedule = `latency:${scratchFile("log.csv", "ms,status\n70,200\n")}`;
  const { budgets, warnings } = await tickgapJson(
    `sweep --policy teacher --schedule ${schedule} --schedule ${schedule},scale=0.1 --seeds 1..8`,
  );
  expect(budgets.teacher.speedUps).toMatchObject([
    { speedUp: 5, tooSlowAt: 2, end: "found", slowLog: { requests: 1, holds: false } },
    { speedUp: 1, end: "beyond-range", slowLog: { holds: true } },
  ]);
  expect(budgets.teacher.speedUps[0].scan.at(-2)).toMatchObject({ speedUp: 2.5, speedGain: { high: 0 } });
  expect(warnings.join()).toMatch(/intervals assume these latencies/);
});
