import type { Metric } from "../engine/metric.js";
import type { Bounds } from "./interval.js";
import { Bootstraps } from "./resample.js";
import { type EpisodeRow, groupBy, isOneEpisode, type Side } from "./rows.js";
import type { Sample, Unit } from "./sample.js";
import { hull, scaleOf, seenIn } from "./scale.js";
import { Statistic } from "./statistic.js";
import { type Basis, TaskStatistic } from "./task-statistic.js";
import { groupBySide, type RowsBySide, TaskTable } from "./task-table.js";

/** The paper's intervals know of no range. */
const UNBOUNDED = {
  range: { low: Number.NEGATIVE_INFINITY, high: Number.POSITIVE_INFINITY },
  isBinary: false,
};
/** More tasks than this are a sample of tasks, and nobody reads a split for each. */
export const MAX_TASKS = 200;

/** Scores and their paired differences, in which the tables of the tasks weigh equally. */
export class ScoreView {
  readonly sample: Sample;
  /** That of the task with the fewest seeds. */
  readonly basis: Basis;

  constructor(
    private readonly tables: readonly TaskTable[],
    readonly metric: Metric,
    readonly rows: RowsBySide,
  ) {
    const fewest = tables.reduce((one, other) => (other.basis.units < one.basis.units ? other : one));
    this.basis = fewest.basis;
    this.sample = { ...fewest.sample, ...(tables.length > 1 && { taskCount: tables.length }) };
  }

  /** Undefined when the arm did not play on the schedule, in every task. */
  of(arm: string, schedule: string): Statistic | undefined {
    const parts = this.tables.flatMap((table) => {
      const found = table.find({ arm, schedule });
      return found ? new TaskStatistic(table.basis, new Map([[found.cell, 1]])) : [];
    });
    return parts.length === this.tables.length ? new Statistic(parts) : undefined;
  }

  /** How much better the first score is than the second, whichever way the metric runs. */
  lead(one: Statistic | undefined, other: Statistic | undefined): Statistic | undefined {
    if (!one || !other) return undefined;
    return this.metric.better === "higher" ? one.minus(other) : other.minus(one);
  }

  /** The same as what is lost in going from one to the other. Its upper bound also allows for crashes that were not seen. */
  loss(from: Statistic | undefined, to: Statistic | undefined): Statistic | undefined {
    const lead = this.lead(from, to);
    return lead && new Statistic(lead.parts, true);
  }

  /** The range of the episodes' scores on these sides and in idling. */
  seenOn(sides: readonly Side[]): Bounds {
    return hull(this.tables.flatMap((table) => sides.flatMap((side) => table.find(side)?.seen ?? [])));
  }
}

/** As one task that weighs them equally still: a seed of a task is a unit if all have as many, and otherwise a task is. */
function pooled(
  tasks: readonly (readonly EpisodeRow[])[],
  ignoresSeed: boolean,
): { rows: EpisodeRow[]; pooledBy: PooledBy } {
  const seeds = tasks.map((rows) =>
    [...new Set(rows.map(({ seed }) => seed))].sort((one, other) => one - other),
  );
  const isEven = !ignoresSeed && seeds.every(({ length }) => length === seeds[0].length);
  const rows = tasks.flatMap((own, task) => {
    const numbers = new Map(
      seeds[task].map((seed, at) => [seed, isEven ? task * seeds[0].length + at : task]),
    );
    return own.map((row) => ({
      ...row,
      seed: numbers.get(row.seed) as number,
      game: numbers.get(row.seed) as number,
    }));
  });
  return { rows, pooledBy: isEven ? "episode" : "task" };
}

type PooledBy = "episode" | "task";

/** The metric for each arm on each schedule. */
export class Scores extends ScoreView {
  /** In a suite, each task by itself. */
  readonly tasks: ReadonlyMap<string, ScoreView>;
  /** What is resampled in a suite whose tasks cannot be resampled one by one. */
  readonly pooledBy?: PooledBy;
  /** Whether all the seeds of some task gave one and the same episode. */
  readonly ignoresSeed: boolean;
  /** Whether idling or the metric's range shows how bad an episode can be. */
  readonly boundsCrashes: boolean;

  /** For each of several metrics, from one drawing of the resamples. */
  static ofEach(
    all: readonly EpisodeRow[],
    metrics: Iterable<readonly [name: string, metric: Metric]>,
    unit: Unit,
  ): Map<string, Scores> {
    const shared = new Bootstraps();
    const scores = new Map(
      [...metrics].map(([name, metric]) => [name, new Scores(all, metric, unit, [], shared)]),
    );
    shared.run();
    return scores;
  }

  /** Episodes `beside` the table are not scored. They only show what scores can occur. */
  constructor(
    all: readonly EpisodeRow[],
    metric: Metric,
    unit: Unit = "seed",
    beside: readonly EpisodeRow[] = [],
    shared?: Bootstraps,
  ) {
    const bootstraps = shared ?? new Bootstraps();
    const known = beside.length > 0 ? all.concat(beside) : all;
    const hasIdled = known.some(({ whenIdle }) => whenIdle);
    const worst = hasIdled ? undefined : metric.better === "higher" ? metric.least : metric.most;
    const scale = {
      seen: seenIn(known, metric),
      worst,
      ...(unit === "game" ? UNBOUNDED : scaleOf(known, metric)),
    };
    const tableOf = (rows: readonly EpisodeRow[]): TaskTable =>
      new TaskTable(rows, metric, unit, scale, bootstraps);
    const isSuite = all.some(({ task }) => task !== undefined);
    const byTask = isSuite ? groupBy(all, ({ task }) => task ?? "") : new Map([["", all]]);
    // By name, so that the order of the rows changes nothing.
    const names = [...byTask.keys()].sort();
    const rowsOf = (name: string): readonly EpisodeRow[] => byTask.get(name) ?? [];
    const tables = names.length > MAX_TASKS ? [] : names.map((name) => tableOf(rowsOf(name)));
    const isPooled =
      names.length > MAX_TASKS ||
      (names.length > 1 && tables.some(({ basis }) => basis.resampling === "none"));
    const ignoresSeed = [...byTask.values()].some(isOneEpisode);
    const pool = isPooled ? pooled(names.map(rowsOf), ignoresSeed) : undefined;
    super(pool ? [tableOf(pool.rows)] : tables, metric, names.length > 1 ? groupBySide(all) : tables[0].rows);
    if (!shared) bootstraps.run();
    this.pooledBy = pool?.pooledBy;
    this.ignoresSeed = ignoresSeed;
    this.boundsCrashes = hasIdled || worst !== undefined || scale.isBinary;
    const tableNamed = (name: string): TaskTable => tables[names.indexOf(name)];
    this.tasks = new Map(
      (tables.length > 1 ? [...byTask.keys()] : []).map((name) => [
        name,
        new ScoreView([tableNamed(name)], metric, tableNamed(name).rows),
      ]),
    );
  }
}
