import { isDeepStrictEqual } from "node:util";
import type { Cell } from "./cell.js";
import { type Bounds, clamped, type Interval, intervalOf } from "./interval.js";
import { sum } from "./moments.js";
import { jackknifeHalfWidth } from "./resample.js";
import { type IntervalOptions, TaskStatistic } from "./task-statistic.js";

/** A score, or a paired difference of scores: the mean of one for each task. NaN stands for undefined. */
export class Statistic {
  readonly value: number;
  private acrossTasks?: TaskStatistic | null;

  constructor(
    readonly parts: readonly TaskStatistic[],
    private readonly isLoss = false,
  ) {
    this.value = sum(parts.map(({ value }) => value)) / parts.length;
  }

  /** The paired difference. Both must be of one table. */
  minus(other: Statistic): Statistic {
    return new Statistic(this.parts.map((part, task) => part.minus(other.parts[task])));
  }

  /** The 95% interval. */
  interval(options?: IntervalOptions): Interval {
    return intervalOf(this.value, this.bounds(options));
  }

  /** NaN where there is no interval, and infinite where the episodes set no limit. */
  bounds(options: IntervalOptions = {}): Bounds {
    const { parts, value } = this;
    if (parts.some(({ basis }) => basis.resampling === "none")) return { low: Number.NaN, high: Number.NaN };
    const tail = 0.025 / (options.simultaneous ?? 1);
    const reaches = parts.map((part) => part.reach(tail, options, this.isLoss));
    const clustered = this.withSeedsShared()?.resampledReach(tail, options);
    // Models and runs are too few to bootstrap, so a jackknife t interval over them is added in quadrature.
    const overRepetitions = sumOfSquares(this.shifts().map((shifts) => jackknifeHalfWidth(shifts, tail)));
    const [down, up] = (["down", "up"] as const).map((side) => {
      const withinTasks = Math.sqrt(sumOfSquares(reaches.map((reach) => reach[side]))) / parts.length;
      const overUnits = Math.max(withinTasks, clustered?.[side] ?? 0);
      return Math.sqrt(overUnits * overUnits + overRepetitions);
    });
    const ranges = parts.map((part) => part.range());
    const [low, high] = (["low", "high"] as const).map(
      (end) => sum(ranges.map((range) => range[end])) / parts.length,
    );
    return clamped({ low: value - down, high: value + up }, { low, high });
  }

  private terms(): [cell: Cell, weight: number][] {
    return this.parts.flatMap(({ terms }) =>
      terms.map(([cell, weight]): [Cell, number] => [cell, weight / this.parts.length]),
    );
  }

  /** A seed draws the same latencies in every task, so tasks that share their seeds may be lucky together. */
  private withSeedsShared(): TaskStatistic | null {
    if (this.acrossTasks !== undefined) return this.acrossTasks;
    const [{ basis }, ...others] = this.parts;
    const isShared =
      others.length > 0 &&
      others.every(
        ({ basis: { units, seeds } }) => units === seeds.length && isDeepStrictEqual(seeds, basis.seeds),
      );
    const terms = isShared && basis.units === basis.seeds.length ? this.terms() : [];
    this.acrossTasks = terms.length > 0 ? new TaskStatistic(basis, new Map(terms)) : null;
    return this.acrossTasks;
  }

  /** A model is the same model in every task, so its shifts add up. */
  private shifts(): Float64Array[] {
    const byKey = new Map<string, Float64Array>();
    for (const [cell, weight] of this.terms()) {
      for (const [key, shifts] of cell.shifts) {
        const before = byKey.get(key);
        byKey.set(
          key,
          shifts.map((shift, index) => (before?.[index] ?? 0) + weight * shift),
        );
      }
    }
    return [...byKey.values()];
  }
}

function sumOfSquares(values: readonly number[]): number {
  return sum(values.map((value) => value * value));
}
