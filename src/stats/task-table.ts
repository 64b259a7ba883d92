// One task's cells, all from the same resamples of its seeds, so that any difference is paired.

import type { Metric } from "../engine/metric.js";
import { Cell, type Units } from "./cell.js";
import type { Bounds } from "./interval.js";
import { bootstrapTotals, jackknifeTotals } from "./resample.js";
import { type EpisodeRow, groupBy, nameOfSide, type Side } from "./rows.js";
import { resamplingFor, type Sample, type Unit } from "./sample.js";
import { type Scale, seenIn } from "./scale.js";
import type { Basis } from "./task-statistic.js";

export type RowsBySide = ReadonlyMap<string, ReadonlyMap<string, readonly EpisodeRow[]>>;

/** By arm and then by schedule, each in its first order. */
export function groupBySide(rows: readonly EpisodeRow[]): RowsBySide {
  const byArm = groupBy(rows, ({ arm }) => arm);
  return new Map([...byArm].map(([arm, own]) => [arm, groupBy(own, ({ schedule }) => schedule)]));
}

function unitsOf(rows: readonly EpisodeRow[], unit: Unit): Units & { games: number; seeds: number[] } {
  const gameOfSeed = new Map<number, number>();
  for (const { seed, game } of rows) gameOfSeed.set(seed, game);
  const games = new Set(gameOfSeed.values()).size;
  // Units are numbered by their lowest seed, so that the order of the rows changes no draw.
  const seeds = [...gameOfSeed.keys()].sort((one, other) => one - other);
  const ofSeed = new Map<number, number>();
  if (unit === "seed" || games === 1) {
    for (const seed of seeds) ofSeed.set(seed, ofSeed.size);
    return { count: seeds.length, ofSeed, games, seeds };
  }
  const ofGame = new Map<number | undefined, number>();
  for (const seed of seeds) {
    const game = gameOfSeed.get(seed);
    if (!ofGame.has(game)) ofGame.set(game, ofGame.size);
    ofSeed.set(seed, ofGame.get(game) as number);
  }
  return { count: games, ofSeed, games, seeds };
}

export class TaskTable {
  readonly sample: Sample;
  readonly basis: Basis;
  readonly rows: RowsBySide;
  private readonly cells = new Map<readonly EpisodeRow[] | undefined, { cell: Cell; seen: Bounds }>();

  constructor(all: readonly EpisodeRow[], metric: Metric, unit: Unit, scale: Scale & Pick<Basis, "seen">) {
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

    const resampling = resamplingFor(units.count, unit);
    const distinct = [...new Set([...this.cells.values()].map(({ cell }) => cell))];
    const totals = (resampling === "bootstrap" ? bootstrapTotals : jackknifeTotals)(
      distinct.flatMap(({ numerators, denominators }) => [numerators, denominators]),
    );
    for (const [index, cell] of distinct.entries())
      cell.resamples = totals[2 * index].map((total, resample) =>
        cell.score(total, totals[2 * index + 1][resample]),
      );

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
