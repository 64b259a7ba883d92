import { expect, test } from "vitest";
import { splitOverRuns } from "../../src/stats/runs.js";
import { ACCURACY } from "../support/rows.js";

/** One row for each run, from its accuracy and skipped share in percent. */
function runsOf(arm, accuracies, skipped = accuracies.map(() => 0)) {
  return accuracies.map((accuracy, index) => ({
    ...{ arm, schedule: "live", seed: 0, game: 0, run: index + 1 },
    ...{ ticks: 1000, decisions: 1000 - 10 * skipped[index], counts: { hits: accuracy, shots: 100 } },
  }));
}
const on = (arm) => ({ arm, schedule: "live" });
const rounded = ({ estimate, low, high }) => [estimate, low, high].map((value) => value.toFixed(1));

test("the paper's Table S3 gives its interval, with two pairs flagged and none dropped", () => {
  const rows = [
    ...runsOf("teacher", [85.3, 86.6, 86.3, 89.2, 86.7], [11.3, 5.9, 6.9, 8.8, 8.9]),
    ...runsOf("D", [80.7, 83.7, 83.2, 76.8, 75.8], [7.1, 9.6, 6.7, 10.2, 10.5]),
  ];
  const { quality, time, skipMatch } = splitOverRuns(rows, ACCURACY, [on("D")]).D;
  expect(rounded(quality)).toEqual(["6.8", "1.2", "12.4"]);
  expect(time).toBeNull();
  expect(skipMatch.filter(({ flagged }) => flagged).map(({ ratio }) => ratio.toFixed(2))).toEqual([
    "1.59",
    "0.61",
  ]);
});

test("the paper's Table S4 gives its interval for N − O, to the table's rounding", () => {
  const rows = [
    ...runsOf("N", [79.5, 82.0, 86.3, 84.0, 82.2]),
    ...runsOf("O", [74.5, 72.4, 81.3, 82.5, 82.3]),
  ];
  const { N, O } = splitOverRuns(rows, ACCURACY, [on("N"), on("O")], on("O"));
  // The paper prints [−0.4, 8.8]. Its table has one decimal, and on those figures SciPy's ttest_rel gives these.
  expect(N.improvement).toEqual({
    estimate: expect.closeTo(4.2, 9),
    low: expect.closeTo(-0.455, 3),
    high: expect.closeTo(8.855, 3),
  });
  expect(O).not.toHaveProperty("improvement");
});

test("one run gives no interval", () => {
  const { quality } = splitOverRuns([...runsOf("teacher", [90]), ...runsOf("D", [80])], ACCURACY, [
    on("D"),
  ]).D;
  expect(quality).toEqual({ estimate: 10, low: null, high: null });
});

test("arms that skip nothing match, the band's edges are inside it, and skips against none are flagged", () => {
  const rows = [
    ...runsOf("teacher", [9, 9, 9, 9], [0, 8, 10, 1]),
    ...runsOf("D", [8, 8, 8, 8], [0, 10, 8, 0]),
  ];
  const { skipMatch } = splitOverRuns(rows, ACCURACY, [on("D")]).D;
  expect(skipMatch.map(({ flagged }) => flagged)).toEqual([false, false, false, true]);
  expect([skipMatch[0].ratio, skipMatch[3].ratio]).toEqual([null, null]);
});
