import { expect, test } from "vitest";
import { adjustForSkips } from "../../src/stats/skip-adjustment.js";
import { ACCURACY } from "../support/rows.js";

// Games of unequal size, and some episodes without a shot.
const rows = Array.from({ length: 63 }, (_, index) => {
  const shots = (index * 7) % 23;
  const ticks = 900 + ((index * 37) % 200);
  return {
    ...{ arm: ["teacher", "N", "O"][index % 3], schedule: "live", seed: index },
    ...{ game: (index * index + Math.floor(index / 5)) % 9, ticks, decisions: ticks - ((index * 53) % 170) },
    counts: { shots, hits: Math.max(0, shots - ((index * 5) % 7) - (index % 3)) },
  };
});

const near = (estimate, standardError, low, high) => ({
  estimate: expect.closeTo(estimate, 7),
  standardError: expect.closeTo(standardError, 7),
  low: expect.closeTo(low, 4),
  high: expect.closeTo(high, 4),
});

// The figures are from statsmodels 0.15.0, with cov_type="cluster" and use_t=True.
test("accuracy agrees with statsmodels' WLS, with signs turned into losses", () => {
  expect(adjustForSkips(rows, ACCURACY, "game")).toEqual({
    perTenPoints: near(3.398323016, 3.897097788, -5.588401, 12.385047),
    quality: {
      N: near(5.974811054, 7.743159349, -11.880946, 23.830569),
      O: near(17.163674101, 5.230179984, 5.102857, 29.224491),
    },
  });
});

test("a cost agrees with statsmodels' OLS", () => {
  expect(adjustForSkips(rows, { count: "hits", better: "lower" }, "game")).toMatchObject({
    perTenPoints: near(0.841074857, 1.010113666, -1.488251, 3.170401),
    quality: { O: near(-2.707709557, 1.713848581, -6.659851, 1.244432) },
  });
});

test("there is no estimate when the arm alone tells the skipped share", () => {
  const constant = rows.map((row) => ({ ...row, ticks: 100, decisions: row.arm === "O" ? 80 : 90 }));
  expect(adjustForSkips(constant, ACCURACY)).toBeNull();
});

test("under five games there is no interval", () => {
  const few = rows.map((row) => ({ ...row, game: row.game % 4 }));
  expect(adjustForSkips(few, ACCURACY, "game").quality.O).toMatchObject({
    low: null,
    high: null,
    standardError: null,
  });
});
