import { createRandom, randomState } from "../engine/random.js";
import { sha256 } from "../io/files.js";
import { startKernel } from "../io/kernel.js";
import { studentQuantile } from "./distributions.js";
import { type Bounds, quantileInPlace } from "./interval.js";
import { sum, variance } from "./moments.js";
import { groupBy } from "./rows.js";
import type { Resampling } from "./sample.js";

export const BOOTSTRAP_RESAMPLES = 10_000;
const PURPOSE = "bootstrap";
/** So many resamples are summed together, over so many units at a time. A column then comes from memory once for all. */
const [AT_ONCE, TILE_UNITS] = [16, 1024];
const PAGE_BYTES = 65_536;

/** See assembly/kernel.ts. */
interface Kernel {
  seed(...state: readonly number[]): void;
  draw(tally: number, units: number): void;
  widen(doubles: number, bytes: number, count: number): void;
  addFour(sums: number, column: number, timesDrawn: number, bytes: number): void;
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
  // A mean's denominators are all 1, and so total the same in every resample. Metrics may have a count in common.
  const hashes = columns.map((column) => sha256(column));
  const varied = new Map(
    columns.flatMap((column, index) =>
      column.some((value) => value !== 1) ? [[hashes[index], column]] : [],
    ),
  );
  const totals = varied.size > 0 ? drawTotals([...varied.values()]) : [];
  const byHash = new Map([...varied.keys()].map((hash, index) => [hash, totals[index]]));
  return hashes.map(
    (hash) => byHash.get(hash) ?? new Float64Array(BOOTSTRAP_RESAMPLES).fill(columns[0].length),
  );
}

function drawTotals(columns: readonly Float64Array[]): Float64Array[] {
  // lay out a tile of counts, the sums in two lanes, the columns, and the tallies of draws
  const units = columns[0].length;
  const padded = 4 * Math.ceil(units / 4);
  const sumsAt = (column: number): number => 32 * TILE_UNITS + 16 * AT_ONCE * column;
  const columnAt = (column: number): number => sumsAt(columns.length) + 8 * padded * column;
  const tallyAt = (resample: number): number => columnAt(columns.length) + padded * resample;
  const { memory, seed, draw, widen, addFour } = startKernel<Kernel>("stats");
  memory.grow(Math.ceil(tallyAt(AT_ONCE) / PAGE_BYTES));
  for (const [column, values] of columns.entries())
    new Float64Array(memory.buffer, columnAt(column)).set(values);

  const sumTile = (firstUnit: number): void => {
    const length = Math.min(TILE_UNITS, padded - firstUnit);
    for (let four = 0; four < AT_ONCE; four += 4) {
      for (let each = 0; each < 4; each++) widen(8 * length * each, tallyAt(four + each) + firstUnit, length);
      for (let column = 0; column < columns.length; column++)
        addFour(sumsAt(column) + 16 * four, columnAt(column) + 8 * firstUnit, 0, 8 * length);
    }
  };
  const lanes = new Float64Array(memory.buffer, sumsAt(0), 2 * AT_ONCE * columns.length);
  const totals = columns.map(() => new Float64Array(BOOTSTRAP_RESAMPLES));
  seed(...randomState(0, PURPOSE));
  for (let first = 0; first < BOOTSTRAP_RESAMPLES; first += AT_ONCE) {
    for (let each = 0; each < AT_ONCE; each++) draw(tallyAt(each), units);
    lanes.fill(0);
    for (let unit = 0; unit < padded; unit += TILE_UNITS) sumTile(unit);
    let lane = 0;
    for (const own of totals)
      for (let each = 0; each < AT_ONCE; each++) own[first + each] = lanes[lane++] + lanes[lane++];
  }
  return totals;
}

/** Gathers the columns of several tables, since drawing costs more than summing and equally long ones get the same draws. */
export class Bootstraps {
  private readonly wanted: { columns: readonly Float64Array[]; take(totals: Float64Array[]): void }[] = [];

  /** `take` is given the columns' `bootstrapTotals` during `run`. */
  add(columns: readonly Float64Array[], take: (totals: Float64Array[]) => void): void {
    this.wanted.push({ columns, take });
  }

  run(): void {
    for (const alike of groupBy(this.wanted.splice(0), ({ columns }) => columns[0].length).values()) {
      const totals = bootstrapTotals(alike.flatMap(({ columns }) => columns));
      for (const { columns, take } of alike) take(totals.splice(0, columns.length));
    }
  }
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
