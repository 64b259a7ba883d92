import { expect, it } from "vitest";
import { runControls } from "../../src/stats/controls.js";
import { compareWith, judge } from "../../src/stats/hypothesis.js";
import { splitRows } from "../../src/stats/split.js";
import { ACCURACY, SCORE } from "../support/rows.js";

const passes = (...input) => runControls(...input).map(({ passed }) => passed);

it.each([
  [ACCURACY, 100],
  [SCORE, 5],
  [SCORE, 7],
  [{ ...SCORE, margin: 0.05, least: 0, most: 1 }, 30],
  [{ count: "cost", per: "parts", unit: "per part", better: "lower" }, 10],
])("pass for %j on %i seeds", (metric, seeds) => expect(passes(metric, seeds)).toEqual([true, true]));

it("catch an analysis with its sign turned", () => {
  const turned = (rows, request) =>
    splitRows(rows, { ...request, definition: { ...request.definition, better: "lower" } });
  expect(passes(SCORE, 10, "seed", turned)).toEqual([false, true]);
});

it("catch an analysis that finds a loss where there is none", () => {
  const bonus = (row) => (row.arm === "teacher" ? { ...row, counts: { score: row.counts.score + 1 } } : row);
  expect(passes(SCORE, 10, "seed", (rows, request) => splitRows(rows.map(bonus), request))).toEqual([
    false,
    false,
  ]);
});

it.each([
  [{ above: 0 }, "supported"],
  [{ above: 1 }, "inconclusive"],
  [{ above: 3 }, "refuted"],
  [{ below: 1 }, "refuted"],
  [{ above: 0, below: 4 }, "supported"],
  [{ above: 0, below: 2 }, "inconclusive"],
])("judges [1, 3] against %j as %s", (lines, support) =>
  expect(judge({ estimate: 2, low: 1, high: 3 }, lines)).toBe(support),
);

it.each([
  [
    { estimate: 4, low: 3, high: 5 },
    { sign: true, size: true },
  ],
  [{ estimate: 4 }, { sign: true, size: false }],
  [
    { estimate: -1, low: -4, high: 2 },
    { sign: false, size: true },
  ],
])("compares [1, 3] with %j", (published, agreement) => {
  expect(compareWith({ estimate: 2, low: 1, high: 3 }, published)).toEqual(agreement);
});
