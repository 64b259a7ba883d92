// From one arm's episodes on one schedule to its score, seed by seed.
import { isPercent, type Metric } from "../engine/metric.js";
import { InputError } from "../io/input-error.js";
import { sum } from "./moments.js";
import { countOf, type EpisodeRow, groupBy } from "./rows.js";

/** The seeds or games that are resampled, numbered from 0. */
export interface Units {
  readonly count: number;
  readonly ofSeed: Readonly<Record<number, number | undefined>>;
}

/** Ways in which an arm can play one seed several times. */
export type Repetition = "model" | "run";

/** The metric's numerator or denominator in one row. A mean has the denominator 1. */
function partOf(row: EpisodeRow, count: string | undefined): number {
  const value = count === undefined ? 1 : countOf(row, count);
  if (value !== undefined && Number.isFinite(value)) return value;
  throw new InputError(
    `${row.arm} on ${row.schedule}, seed ${row.seed}: the metric needs a number for "${count}", but the episode has ` +
      (value === undefined ? `only ${["ticks", ...Object.keys(row.counts)].join(", ")}.` : `${value}.`),
  );
}

/** One arm on one schedule. A unit's counts are the mean over its rows, and a ratio is pooled: Σ hits / Σ shots. */
export class Cell {
  /** By unit. */
  readonly numerators: Float64Array;
  readonly denominators: Float64Array;
  readonly value: number;
  /** For each repetition that the cell has, how its value shifts when each model or run is left out. */
  readonly shifts = new Map<string, Float64Array>();
  /** The value in each resample. All cells are resampled together, which is what pairs them. */
  resamples: Float64Array = new Float64Array();
  private readonly sizes: Uint32Array;
  private readonly factor: number;

  constructor(
    rows: readonly EpisodeRow[],
    private readonly metric: Metric,
    private readonly units: Units,
    repetitions: readonly Repetition[],
  ) {
    const [{ arm, schedule }] = rows;
    const [numerators, denominators] = [0, 0].map(() => new Float64Array(units.count));
    const sizes = new Uint32Array(units.count);
    for (const row of rows) {
      const unit = units.ofSeed[row.seed] as number;
      numerators[unit] += partOf(row, metric.count);
      denominators[unit] += partOf(row, metric.per);
      sizes[unit]++;
    }
    if (sizes.includes(0)) throw new InputError(`${arm} on ${schedule} lacks seeds that other arms played.`);
    for (let unit = 0; unit < units.count; unit++) {
      numerators[unit] /= sizes[unit];
      denominators[unit] /= sizes[unit];
    }
    [this.numerators, this.denominators, this.sizes] = [numerators, denominators, sizes];
    this.factor = isPercent(metric) ? 100 : 1;
    const totals = [sum(this.numerators), sum(this.denominators)] as const;
    this.value = this.score(...totals);

    for (const repetition of repetitions) {
      if (rows.every((row) => row[repetition] === rows[0][repetition])) continue;
      const groups = groupBy(rows, (row) => String(row[repetition]));
      const names = [...groups.keys()].sort();
      const shifts = Float64Array.from(
        names,
        (name) => this.without(groups.get(name) ?? [], ...totals) - this.value,
      );
      // Under one key, an arm's models stay paired from one schedule to another.
      this.shifts.set(JSON.stringify([arm, repetition, names]), shifts);
    }
  }

  score(numerator: number, denominator: number): number {
    return (this.factor * numerator) / denominator;
  }

  scoreIn(unit: number): number {
    return this.score(this.numerators[unit], this.denominators[unit]);
  }

  hasCountsOf({ numerators, denominators }: Cell): boolean {
    return this.numerators.every(
      (value, unit) => value === numerators[unit] && this.denominators[unit] === denominators[unit],
    );
  }

  /** The value without some rows. A unit that has no others drops out. */
  private without(rows: readonly EpisodeRow[], numerator: number, denominator: number): number {
    const byUnit = [...groupBy(rows, ({ seed }) => this.units.ofSeed[seed] as number)];
    const change = (means: Float64Array, count: string | undefined): number =>
      sum(
        byUnit.map(([unit, left]) => {
          const kept = this.sizes[unit] - left.length;
          return kept === 0 ? -means[unit] : sum(left.map((row) => means[unit] - partOf(row, count))) / kept;
        }),
      );
    return this.score(
      numerator + change(this.numerators, this.metric.count),
      denominator + change(this.denominators, this.metric.per),
    );
  }
}
