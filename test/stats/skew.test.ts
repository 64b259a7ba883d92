import fc from "fast-check";
import { expect, it } from "vitest";
import { studentQuantile } from "../../src/stats/distributions.js";
import { Scores } from "../../src/stats/scores.js";
import { hallReach, shapeOf } from "../../src/stats/skew.js";
import { ACCURACY, rowsOf, SCORE } from "../support/rows.js";

it("finds the bound at which Hall's transformed statistic meets Student's quantile", () => {
  fc.assert(
    fc.property(
      fc.array(
        fc.nat(30).map((root) => root * root * root),
        { minLength: 5, maxLength: 60 },
      ),
      (values) => {
        const shape = shapeOf(Float64Array.from(values));
        fc.pre(shape.deviation > 0);
        const [{ skew }, count] = [shape, values.length];
        const t = -hallReach(shape, count, 0.025) / shape.deviation;
        const transformed = t + (skew * t * t) / 3 + (skew * skew * t * t * t) / 27 + skew / (6 * count);
        expect(Math.sqrt(count) * transformed).toBeCloseTo(-studentQuantile(0.975, count - 1), 4);
      },
    ),
  );
});

it("measures the skew of one value among three zeros", () => {
  expect(shapeOf(Float64Array.of(0, 0, 0, 4))).toEqual({ deviation: 2, skew: 0.75 });
});

it("raises only the upper bound of a loss, and alike for a mean and for a ratio of equal denominators", () => {
  const late = Array.from({ length: 40 }, (_, seed) => (seed < 6 ? 10 : 90 + (seed % 2)));
  const boundsFor = (metric, countsOf) => {
    const rows = [
      ...rowsOf("a", "none", Array(40).fill(countsOf(90))),
      ...rowsOf("a", "late", late.map(countsOf)),
    ];
    const scores = new Scores(rows, metric);
    const pair = [scores.of("a", "none"), scores.of("a", "late")];
    return [scores.loss(...pair).interval(), scores.lead(...pair).interval()];
  };
  const [loss, lead] = boundsFor(SCORE, (score) => score);
  expect(loss.low).toBe(lead.low);
  expect(loss.high).toBeGreaterThan(lead.high + 2);
  expect(boundsFor(ACCURACY, (hits) => ({ hits, shots: 100 }))[0].high).toBeCloseTo(loss.high, 6);
});
