import type { Metric } from "../engine/metric.js";
import { Cell, type Units } from "./cell.js";
import type { Bounds } from "./interval.js";
import { bootstrapTotals, jackknifeTotals } from "./resample.js";
import { type EpisodeRow, groupBy, nameOfSide, type Side } from "./rows.js";
import { resamplingFor, type Sample, type Unit } from "./sample.js";
import { hull, scaleOf, seenIn } from "./scale.js";
import { type Basis, Statistic } from "./statistic.js";

/** The paper's intervals know of no range. */
const UNBOUNDED = {
  range: { low: Number.NEGATIVE_INFINITY, high: Number.POSITIVE_INFINITY },
  isBinary: false,
};

function unitsOf(rows: readonly EpisodeRow[], unit: Unit): Units & Pick<Sample, "games" | "seeds"> {
  const gameOfSeed = new Map<number, number>();
  for (const { seed, game } of rows) gameOfSeed.set(seed, game);
  const games = new Set(gameOfSeed.values()).size;
  // Units are numbered by their lowest seed, so that the order of the rows changes no draw.
  const seeds = [...gameOfSeed.keys()].sort((one, other) => one - other);
  const members = [
    ...groupBy(seeds, (seed) => (unit === "game" && games > 1 ? gameOfSeed.get(seed) : seed)).values(),
  ];
  const ofSeed = new Map(members.flatMap((own, number) => own.map((seed) => [seed, number])));
  return { count: members.length, ofSeed, games, seeds: seeds.length };
}

/** The metric for each arm on each schedule, all from the same resamples of seeds, so that any difference is paired. */
export class Scores {
  readonly sample: Sample;
  /** By arm and then by schedule, each in its first order. */
  readonly rows: ReadonlyMap<string, ReadonlyMap<string, readonly EpisodeRow[]>>;
  readonly basis: Basis;
  private readonly cells = new Map<readonly EpisodeRow[] | undefined, { cell: Cell; seen: Bounds }>();

  /** Episodes `beside` the table are not scored. They only show what scores can occur. */
  constructor(
    all: readonly EpisodeRow[],
    readonly metric: Metric,
    unit: Unit = "seed",
    beside: readonly EpisodeRow[] = [],
  ) {
    const byArm = groupBy(all, ({ arm }) => arm);
    this.rows = new Map([...byArm].map(([arm, own]) => [arm, groupBy(own, ({ schedule }) => schedule)]));
    const units = unitsOf(all, unit);

    const byConstruction = new Map<string, Cell>();
    for (const rows of [...this.rows.values()].flatMap((bySchedule) => [...bySchedule.values()])) {
      const cell = new Cell(rows, metric, units, unit === "game" ? ["model"] : ["model", "run"]);
      const name = rows[0].sameAs ?? nameOfSide(rows[0]);
      const twin = byConstruction.get(name) ?? cell;
      byConstruction.set(name, twin);
      this.cells.set(rows, { cell: twin.hasCountsOf(cell) ? twin : cell, seen: seenIn(rows, metric) });
    }

    const resampling = resamplingFor(units.count, unit);
    const distinct = [...new Set([...this.cells.values()].map(({ cell }) => cell))];
    const totals = (resampling === "bootstrap" ? bootstrapTotals : jackknifeTotals)(
      distinct.flatMap(({ numerators, denominators }) => [numerators, denominators]),
    );
    for (const [index, cell] of distinct.entries())
      cell.resamples = totals[2 * index].map((total, resample) =>
        cell.score(total, totals[2 * index + 1][resample]),
      );

    this.basis = {
      unit,
      units: units.count,
      resampling,
      seen: hull([seenIn(beside, metric), ...[...this.cells.values()].map(({ seen }) => seen)]),
      ...(unit === "game" ? UNBOUNDED : scaleOf(beside.length > 0 ? all.concat(beside) : all, metric)),
    };
    this.sample = {
      unit,
      games: units.games,
      seeds: units.seeds,
      resampled: unit === "game" && units.count === units.games ? "games" : "seeds",
      intervalMethod: this.basis.isBinary && resampling !== "none" ? "binomial" : resampling,
    };
  }

  /** Undefined when the arm did not play on the schedule. */
  of(arm: string, schedule: string): Statistic | undefined {
    const found = this.cells.get(this.rows.get(arm)?.get(schedule));
    return found && new Statistic(this.basis, new Map([[found.cell, 1]]));
  }

  /** What is lost in going from one score to another: positive when the second is worse, whichever way the metric runs. */
  loss(from: Statistic | undefined, to: Statistic | undefined): Statistic | undefined {
    if (!from || !to) return undefined;
    return this.metric.better === "higher" ? from.minus(to) : to.minus(from);
  }

  /** The range of the episodes' scores on these sides and in idling. */
  seenOn(sides: readonly Side[]): Bounds {
    const ranges = sides.flatMap(
      ({ arm, schedule }) => this.cells.get(this.rows.get(arm)?.get(schedule))?.seen ?? [],
    );
    return hull(ranges);
  }
}
