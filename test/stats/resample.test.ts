import fc from "fast-check";
import { expect, it } from "vitest";
import {
  BOOTSTRAP_RESAMPLES,
  Bootstraps,
  bootstrapTotals,
  forEachResample,
} from "../../src/stats/resample.js";

it("totals every column in the kernel as a plain loop over the same draws does", () => {
  const anyColumns = fc.integer({ min: 1, max: 70 }).chain((units) =>
    fc.array(fc.array(fc.integer({ min: -1000, max: 1000 }), { minLength: units, maxLength: units }), {
      minLength: 1,
      maxLength: 3,
    }),
  );
  fc.assert(
    fc.property(anyColumns, (columns) => {
      const plain = columns.map(() => new Float64Array(BOOTSTRAP_RESAMPLES));
      forEachResample(columns[0].length, BOOTSTRAP_RESAMPLES, (timesDrawn, resample) => {
        for (const [index, column] of columns.entries())
          plain[index][resample] = column.reduce((total, value, unit) => total + value * timesDrawn[unit], 0);
      });
      expect(bootstrapTotals(columns.map((column) => Float64Array.from(column))).map(String)).toEqual(
        plain.map(String),
      );
    }),
    {
      numRuns: 15,
      examples: [[[1, 2].map((step) => Array.from({ length: 2051 }, (_, unit) => (unit * step) % 13))]],
    },
  );
});

it("gives tables that are resampled together what each would get alone", () => {
  const tables = [
    [
      [1, 2, 3],
      [1, 1, 1],
    ],
    [[4, 0, 2, 9]],
    [
      [7, 7, 0],
      [1, 2, 3],
    ],
  ].map((columns) => columns.map((column) => Float64Array.from(column)));
  const [together, taken] = [new Bootstraps(), []];
  for (const [index, columns] of tables.entries())
    together.add(columns, (totals) => {
      taken[index] = totals.map(String);
    });
  together.run();
  expect(taken).toEqual(
    tables.map((columns) => columns.map((column) => String(bootstrapTotals([column])[0]))),
  );
});
