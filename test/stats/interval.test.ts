import fc from "fast-check";
import { expect, it } from "vitest";
import { quantileInPlace, quantileSorted } from "../../src/stats/interval.js";

it("interpolates a quantile as NumPy does", () => {
  expect([0, 0.25, 0.75, 1].map((share) => quantileSorted([1, 2, 4], share))).toEqual([1, 1.5, 3, 4]);
});

it("finds the same quantiles without sorting, ties included", () => {
  const shares = fc.array(fc.double({ min: 0, max: 1, noNaN: true }), { minLength: 1, maxLength: 3 });
  fc.assert(
    fc.property(
      fc.array(fc.nat(30), { minLength: 1, maxLength: 200, size: "max" }),
      shares,
      (numbers, wanted) => {
        const values = Float64Array.from(numbers);
        const sorted = values.toSorted();
        expect(wanted.map((share) => quantileInPlace(values, share))).toEqual(
          wanted.map((share) => quantileSorted(sorted, share)),
        );
      },
    ),
    { numRuns: 500 },
  );
});
