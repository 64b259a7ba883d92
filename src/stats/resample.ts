import { createRandom, randomState } from "../engine/random.js";
import { startKernel } from "../io/kernel.js";
import { studentQuantile } from "./distributions.js";
import { type Bounds, quantileInPlace } from "./interval.js";
import { sum, variance } from "./moments.js";
import type { Resampling } from "./sample.js";

export const BOOTSTRAP_RESAMPLES = 10_000;
const PURPOSE = "bootstrap";
/** The kernel reads a column once for this many resamples. */
const AT_ONCE = 4;
const PAGE_BYTES = 65_536;

/** See assembly/kernel.ts. */
interface Kernel {
  seed(...state: readonly number[]): void;
  draw(timesDrawn: number, units: number): void;
  totalFour(totals: number, column: number, timesDrawn: number, bytes: number): void;
}

/** Calls back with how often each unit was drawn, for each resample with replacement. The array is reused. */
export function forEachResample(
  units: number,
  resamples: number,
  use: (timesDrawn: Float64Array, resample: number) => void,
): void {
  const random = createRandom(0, PURPOSE);
  const timesDrawn = new Float64Array(units);
  for (let resample = 0; resample < resamples; resample++) {
    timesDrawn.fill(0);
    for (let draw = 0; draw < units; draw++) timesDrawn[(random() * units) | 0]++;
    use(timesDrawn, resample);
  }
}

/** Each column's total in the resamples of `forEachResample`. All columns get the same draws, which is what pairs them. */
export function bootstrapTotals(columns: readonly Float64Array[]): Float64Array[] {
  // A mean's denominators are all 1, and so total the same in every resample.
  const varied = columns.filter((column) => column.some((value) => value !== 1));
  const totals = varied.length > 0 ? drawTotals(varied) : [];
  return columns.map(
    (column) => totals[varied.indexOf(column)] ?? new Float64Array(BOOTSTRAP_RESAMPLES).fill(column.length),
  );
}

function drawTotals(columns: readonly Float64Array[]): Float64Array[] {
  // lay out the counts of draws, the columns, and their totals
  const units = columns[0].length;
  const bytes = 16 * Math.ceil(units / 2);
  const columnAt = (column: number): number => (AT_ONCE + column) * bytes;
  const totalsAt = (column: number): number => columnAt(columns.length) + 8 * BOOTSTRAP_RESAMPLES * column;
  const { memory, seed, draw, totalFour } = startKernel<Kernel>("stats");
  memory.grow(Math.ceil(totalsAt(columns.length) / PAGE_BYTES));
  for (const [column, values] of columns.entries())
    new Float64Array(memory.buffer, columnAt(column)).set(values);

  seed(...randomState(0, PURPOSE));
  for (let resample = 0; resample < BOOTSTRAP_RESAMPLES; resample += AT_ONCE) {
    for (let each = 0; each < AT_ONCE; each++) draw(each * bytes, units);
    for (let column = 0; column < columns.length; column++)
      totalFour(totalsAt(column) + 8 * resample, columnAt(column), 0, bytes);
  }
  return columns.map((_, column) => new Float64Array(memory.buffer, totalsAt(column), BOOTSTRAP_RESAMPLES));
}

/** Each column's total with one unit left out in turn. */
export function jackknifeTotals(columns: readonly Float64Array[]): Float64Array[] {
  // Those before plus those after, and never a subtraction, so that leaving out the only shots gives exactly none.
  return columns.map((column) => {
    const totals = new Float64Array(column.length);
    for (let unit = 1; unit < column.length; unit++) totals[unit] = totals[unit - 1] + column[unit - 1];
    for (let unit = column.length - 2, after = 0; unit >= 0; unit--) {
      after += column[unit + 1];
      totals[unit] += after;
    }
    return totals;
  });
}

export function jackknifeHalfWidth(leftOut: Float64Array, tail: number): number {
  const { length } = leftOut;
  return studentQuantile(1 - tail, length - 1) * (length - 1) * Math.sqrt(variance(leftOut) / length);
}

/** Percentiles of the bootstrap, or a jackknife t interval. There is none when over 1% of resamples are undefined. */
export function resampledBounds(
  value: number,
  resamples: Float64Array,
  method: Resampling,
  tail: number,
): Bounds {
  const defined = Number.isFinite(sum(resamples)) ? resamples.slice() : resamples.filter(Number.isFinite);
  if (method === "none" || defined.length < 0.99 * resamples.length)
    return { low: Number.NaN, high: Number.NaN };
  if (method === "bootstrap")
    return { low: quantileInPlace(defined, tail), high: quantileInPlace(defined, 1 - tail) };
  const halfWidth = jackknifeHalfWidth(defined, tail);
  return { low: value - halfWidth, high: value + halfWidth };
}
