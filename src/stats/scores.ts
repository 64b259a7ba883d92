import { isPercent, type Metric } from "../engine/metric.js";
import { InputError } from "../io/input-error.js";
import { sum } from "./moments.js";
import { bootstrapTotals, jackknifeTotals } from "./resample.js";
import { countOf, type EpisodeRow, groupBy } from "./rows.js";
import { type IntervalMethod, intervalMethod, Statistic } from "./statistic.js";

/** What the intervals rest on. */
export interface Sample {
  readonly games: number;
  readonly seeds: number;
  /** Seeds are resampled when they are all one game. The intervals then cover schedules only. */
  readonly resampled: "games" | "seeds";
  readonly intervalMethod: IntervalMethod;
}

/** A count's mean over the rows of each unit. */
function meansByUnit(
  rows: readonly EpisodeRow[],
  count: string | undefined,
  unitOfSeed: Map<number, number>,
  units: number,
): Float64Array {
  const totals = new Float64Array(units);
  const sizes = new Float64Array(units);
  for (const row of rows) {
    const value = count === undefined ? 1 : countOf(row, count);
    if (value === undefined || !Number.isFinite(value)) {
      throw new InputError(
        `${row.arm} on ${row.schedule}, seed ${row.seed}: the metric needs a number for "${count}", but the episode has ` +
          (value === undefined ? `only ${["ticks", ...Object.keys(row.counts)].join(", ")}.` : `${value}.`),
      );
    }
    const unit = unitOfSeed.get(row.seed) as number;
    totals[unit] += value;
    sizes[unit]++;
  }
  if (sizes.includes(0))
    throw new InputError(`${rows[0].arm} on ${rows[0].schedule} lacks games that other arms played.`);
  return totals.map((total, unit) => total / sizes[unit]);
}

/**
 * The metric for each arm on each schedule, all from the same resamples of games, so that any difference is paired.
 * A game's counts are the mean over its rows, and a ratio is pooled, Σ hits / Σ shots, inside every resample.
 */
export class Scores {
  readonly sample: Sample;
  /** By arm and then by schedule, each in its first order. */
  readonly rows: ReadonlyMap<string, ReadonlyMap<string, readonly EpisodeRow[]>>;
  private readonly statistics = new Map<readonly EpisodeRow[] | undefined, Statistic>();

  constructor(
    rows: readonly EpisodeRow[],
    readonly metric: Metric,
  ) {
    const gameOfSeed = new Map<number, number>();
    for (const { seed, game } of rows) gameOfSeed.set(seed, game);
    const games = new Set(gameOfSeed.values()).size;
    // Units are numbered by their lowest seed, so that the order of the rows changes no draw.
    const seeds = [...gameOfSeed.keys()].sort((one, other) => one - other);
    const units = [...groupBy(seeds, (seed) => (games === 1 ? seed : gameOfSeed.get(seed))).values()];
    const unitOfSeed = new Map(units.flatMap((members, unit) => members.map((seed) => [seed, unit])));
    const method = intervalMethod(units.length);
    this.sample = {
      games,
      seeds: seeds.length,
      resampled: units.length > games ? "seeds" : "games",
      intervalMethod: method,
    };
    this.rows = new Map(
      [...groupBy(rows, (row) => row.arm)].map(([arm, own]) => [arm, groupBy(own, (row) => row.schedule)]),
    );

    const scale = isPercent(metric) ? 100 : 1;
    const columnsOf = (cell: readonly EpisodeRow[]): Float64Array[] =>
      [metric.count, metric.per].map((count) => meansByUnit(cell, count, unitOfSeed, units.length));
    const pooled = ([above, below]: Float64Array[]): number => (scale * sum(above)) / sum(below);
    const cells = [...this.rows.values()].flatMap((bySchedule) => [...bySchedule.values()]);
    const columns = cells.map(columnsOf);
    const totals = (method === "bootstrap" ? bootstrapTotals : jackknifeTotals)(columns.flat());

    for (const [index, cell] of cells.entries()) {
      const value = pooled(columns[index]);
      const byGames = totals[2 * index].map(
        (above, resample) => (scale * above) / totals[2 * index + 1][resample],
      );
      const models = [...new Set(cell.map((row) => row.model))].sort();
      const shiftWithout = (model?: string): number =>
        pooled(columnsOf(cell.filter((row) => row.model !== model))) - value;
      const byModels = new Map(
        models.length > 1 ? [[cell[0].arm, Float64Array.from(models, shiftWithout)]] : [],
      );
      this.statistics.set(cell, new Statistic(value, method, byGames, byModels));
    }
  }

  /** Undefined when the arm did not play on the schedule. */
  of(arm: string, schedule: string): Statistic | undefined {
    return this.statistics.get(this.rows.get(arm)?.get(schedule));
  }

  /** What is lost in going from one score to another: positive when the second is worse, whichever way the metric runs. */
  loss(from: Statistic | undefined, to: Statistic | undefined): Statistic | undefined {
    if (!from || !to) return undefined;
    return this.metric.better === "higher" ? from.minus(to) : to.minus(from);
  }
}
