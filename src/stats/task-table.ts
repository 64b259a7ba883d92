// One task's cells, all from the same resamples of its seeds, so that any difference is paired.

import type { Metric } from "../engine/metric.js";
import { Cell, type Units } from "./cell.js";
import type { Bounds } from "./interval.js";
import { type Bootstraps, jackknifeTotals } from "./resample.js";
import {
  bySeed,
  conditionOf,
  type EpisodeRow,
  groupBy,
  isOneEpisode,
  nameOfSide,
  type Side,
} from "./rows.js";
import { resamplingFor, type Sample, type Unit } from "./sample.js";
import { type Scale, seenIn } from "./scale.js";
import type { Basis } from "./task-statistic.js";

export type RowsBySide = ReadonlyMap<string, ReadonlyMap<string, readonly EpisodeRow[]>>;

/** By arm and then by schedule or variant, each in its first order. */
export function groupBySide(rows: readonly EpisodeRow[]): RowsBySide {
  const byArm = groupBy(rows, ({ arm }) => arm);
  return new Map([...byArm].map(([arm, own]) => [arm, groupBy(own, conditionOf)]));
}

function unitsOf(rows: readonly EpisodeRow[], unit: Unit): Units & { games: number; seeds: number[] } {
  const [gameOfSeed, seeds] = [bySeed<number>(), [] as number[]];
  for (const { seed, game } of rows) {
    if (gameOfSeed[seed] === undefined) seeds.push(seed);
    gameOfSeed[seed] = game;
  }
  // Units are numbered by their lowest seed, so that the order of the rows changes no draw.
  seeds.sort((one, other) => one - other);
  const [ofGame, ofSeed] = [bySeed<number>(), bySeed<number>()];
  let games = 0;
  for (const seed of seeds) ofGame[gameOfSeed[seed] as number] ??= games++;
  const isBySeed = unit === "seed" || games === 1;
  for (const [index, seed] of seeds.entries())
    ofSeed[seed] = isBySeed ? index : ofGame[gameOfSeed[seed] as number];
  return { count: isBySeed ? seeds.length : games, ofSeed, games, seeds };
}

export class TaskTable {
  readonly sample: Sample;
  readonly basis: Basis;
  readonly rows: RowsBySide;
  private readonly cells = new Map<readonly EpisodeRow[] | undefined, { cell: Cell; seen: Bounds }>();

  /** It has no intervals until `bootstraps` has run. */
  constructor(
    all: readonly EpisodeRow[],
    metric: Metric,
    unit: Unit,
    scale: Scale & Pick<Basis, "seen" | "worst">,
    bootstraps: Bootstraps,
  ) {
    this.rows = groupBySide(all);
    const units = unitsOf(all, unit);

    const byConstruction = new Map<string, Cell>();
    for (const rows of [...this.rows.values()].flatMap((bySchedule) => [...bySchedule.values()])) {
      const cell = new Cell(rows, metric, units, unit === "game" ? ["model"] : ["model", "run"]);
      const name = rows[0].sameAs ?? nameOfSide(rows[0]);
      const twin = byConstruction.get(name) ?? cell;
      byConstruction.set(name, twin);
      this.cells.set(rows, { cell: twin.hasCountsOf(cell) ? twin : cell, seen: seenIn(rows, metric) });
    }

    const resampling = resamplingFor(isOneEpisode(all) ? 1 : units.count, unit);
    const distinct = [...new Set([...this.cells.values()].map(({ cell }) => cell))];
    const columns = distinct.flatMap(({ numerators, denominators }) => [numerators, denominators]);
    const take = (totals: readonly Float64Array[]): void => {
      for (const [index, cell] of distinct.entries())
        cell.resamples = totals[2 * index].map((total, resample) =>
          cell.score(total, totals[2 * index + 1][resample]),
        );
    };
    if (resampling === "bootstrap") bootstraps.add(columns, take);
    else take(jackknifeTotals(columns));

    this.basis = { ...scale, unit, units: units.count, seeds: units.seeds, resampling };
    this.sample = {
      unit,
      games: units.games,
      seeds: units.seeds.length,
      resampled: unit === "game" && units.count === units.games ? "games" : "seeds",
      intervalMethod: this.basis.isBinary && resampling !== "none" ? "binomial" : resampling,
    };
  }

  /** Undefined when the arm did not play on the schedule. */
  find({ arm, schedule }: Side): { cell: Cell; seen: Bounds } | undefined {
    return this.cells.get(this.rows.get(arm)?.get(schedule));
  }
}
