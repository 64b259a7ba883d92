import { createRandom } from "../engine/random.js";
import { sum } from "./moments.js";

export const BOOTSTRAP_RESAMPLES = 10_000;

/** Σ weights·values, in four independent sums so that the processor can overlap them. */
function dot(weights: Float64Array, values: Float64Array): number {
  const { length } = values;
  let [first, second, third, fourth] = [0, 0, 0, 0];
  let index = 0;
  for (; index + 3 < length; index += 4) {
    first += weights[index] * values[index];
    second += weights[index + 1] * values[index + 1];
    third += weights[index + 2] * values[index + 2];
    fourth += weights[index + 3] * values[index + 3];
  }
  for (; index < length; index++) first += weights[index] * values[index];
  return first + second + (third + fourth);
}

/** Calls back with how often each unit was drawn, for each resample with replacement. The array is reused. */
export function forEachResample(
  units: number,
  resamples: number,
  use: (timesDrawn: Float64Array, resample: number) => void,
): void {
  const random = createRandom(0, "bootstrap");
  const timesDrawn = new Float64Array(units);
  for (let resample = 0; resample < resamples; resample++) {
    timesDrawn.fill(0);
    for (let draw = 0; draw < units; draw++) timesDrawn[(random() * units) | 0]++;
    use(timesDrawn, resample);
  }
}

/** Each column's total in every bootstrap resample. All columns get the same draws, which is what pairs them. */
export function bootstrapTotals(columns: readonly Float64Array[]): Float64Array[] {
  const totals = columns.map(() => new Float64Array(BOOTSTRAP_RESAMPLES));
  forEachResample(columns[0].length, BOOTSTRAP_RESAMPLES, (timesDrawn, resample) => {
    for (let column = 0; column < columns.length; column++)
      totals[column][resample] = dot(timesDrawn, columns[column]);
  });
  return totals;
}

/** Each column's total with one unit left out in turn. */
export function jackknifeTotals(columns: readonly Float64Array[]): Float64Array[] {
  // Summed afresh and not subtracted, so that leaving out the only shots gives exactly none.
  return columns.map((column) => column.map((_, left) => sum(column.filter((_, unit) => unit !== left))));
}
