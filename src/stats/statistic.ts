import { definedOrNull, type Interval, quantileInPlace } from "./interval.js";
import { sum, variance } from "./moments.js";
import { studentQuantile } from "./student.js";

/** How games were resampled. With too few of them there is no interval. */
export type IntervalMethod = "bootstrap" | "jackknife" | "none";

/** The method for a number of games. The percentile bootstrap covers only 91% at 10 games, and 83% at 5. */
export function intervalMethod(games: number): IntervalMethod {
  return games >= 30 ? "bootstrap" : games >= 5 ? "jackknife" : "none";
}

export interface IntervalOptions {
  /** How many intervals must hold at once (Bonferroni). The default is 1. */
  readonly simultaneous?: number;
  /** Projects the interval to this many times the seeds. Variation between models does not shrink with them. */
  readonly seedFactor?: number;
}

function jackknifeHalfWidth(leftOut: Float64Array, tail: number): number {
  const { length } = leftOut;
  return studentQuantile(1 - tail, length - 1) * (length - 1) * Math.sqrt(variance(leftOut) / length);
}

/** A score, or a paired difference of scores, with its value in every resample. NaN stands for undefined. */
export class Statistic {
  /** By tail. The search for seeds that would settle a remedy asks for the same bounds many times. */
  private readonly bounds = new Map<number, readonly number[]>();

  constructor(
    readonly value: number,
    private readonly method: IntervalMethod,
    /** The value in each resample of games. */
    private readonly byGames: Float64Array,
    /** For each arm with several models, how the value shifts when each model is left out. */
    private readonly byModels: ReadonlyMap<string, Float64Array> = new Map(),
  ) {}

  /** The paired difference. Both must come from the same resamples. */
  minus(other: Statistic): Statistic {
    const byModels = new Map(this.byModels);
    for (const [arm, shifts] of other.byModels) {
      byModels.set(
        arm,
        shifts.map((shift, model) => (this.byModels.get(arm)?.[model] ?? 0) - shift),
      );
    }
    const byGames = this.byGames.map((value, resample) => value - other.byGames[resample]);
    return new Statistic(this.value - other.value, this.method, byGames, byModels);
  }

  /**
   * The 95% interval over games: percentiles of the bootstrap, or a jackknife t interval. Where an arm has several
   * models, a jackknife t interval over them is added in quadrature, since a bootstrap of so few would be too narrow.
   */
  interval({ simultaneous = 1, seedFactor = 1 }: IntervalOptions = {}): Interval {
    const tail = 0.025 / simultaneous;
    const overModels = [...this.byModels.values()].map((shifts) => jackknifeHalfWidth(shifts, tail));
    const bounds = this.bounds.get(tail) ?? this.boundsOverGames(tail);
    this.bounds.set(tail, bounds);
    const [low, high] = bounds.map((bound, side) => {
      if (overModels.length === 0 && seedFactor === 1) return definedOrNull(bound);
      const overGames = (bound - this.value) / Math.sqrt(seedFactor);
      const width = Math.sqrt([overGames, ...overModels].reduce((total, part) => total + part * part, 0));
      return definedOrNull(side === 0 ? this.value - width : this.value + width);
    });
    return { estimate: definedOrNull(this.value), low, high };
  }

  private boundsOverGames(tail: number): [number, number] {
    const defined = Number.isFinite(sum(this.byGames))
      ? this.byGames.slice()
      : this.byGames.filter(Number.isFinite);
    if (this.method === "none" || defined.length < 0.99 * this.byGames.length)
      return [Number.NaN, Number.NaN];
    if (this.method === "jackknife") {
      const halfWidth = jackknifeHalfWidth(defined, tail);
      return [this.value - halfWidth, this.value + halfWidth];
    }
    return [quantileInPlace(defined, tail), quantileInPlace(defined, 1 - tail)];
  }
}
