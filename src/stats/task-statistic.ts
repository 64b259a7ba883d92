import type { Cell } from "./cell.js";
import { normalQuantile, studentQuantile } from "./distributions.js";
import type { Bounds } from "./interval.js";
import { mean, sum } from "./moments.js";
import { clopperPearson, tango } from "./proportions.js";
import { resampledBounds } from "./resample.js";
import { LEAST_DIFFERING, LEAST_UNITS, type Resampling, type Unit, unseenShare } from "./sample.js";
import type { Scale } from "./scale.js";
import { hallReach, type Shape, shapeOf } from "./skew.js";

/** What all the statistics of one task share. */
export interface Basis extends Scale {
  readonly unit: Unit;
  readonly units: number;
  /** In their order. */
  readonly seeds: readonly number[];
  readonly resampling: Resampling;
  /** The range of the scores of all its episodes. */
  readonly seen: Bounds;
  /** The worst score that the metric states, where idling does not show how bad an episode can be. */
  readonly worst?: number;
}

export interface IntervalOptions {
  /** How many intervals must hold at once (Bonferroni). The default is 1. */
  readonly simultaneous?: number;
  /** The range of the scores that bear on this figure. The default is the whole table's. */
  readonly seen?: Bounds;
  /** For a difference that most units cannot have: in how many the two sides played differently. */
  readonly changed?: number;
  /** Gives the bounds that 80% of runs with this many times the seeds would stay within, if the estimate held. */
  readonly seedFactor?: number;
}

/** How far an interval reaches from its estimate. */
export interface Reach {
  readonly down: number;
  readonly up: number;
}

/** (z(0.975) + z(0.8)) / z(0.975): an estimate moves from run to run, and its interval moves with it. */
export const POWER_FACTOR = 1.4294;
/** A sum of scores that is smaller than their size by this much is rounding. */
const ROUNDING = 1e-12;

/** For the upper bound of a loss, a seed that differs by no more than this share of the spread is no crash. */
const NOISE_SHARE = 0.25;

function scaled({ down, up }: Reach, factor: number): Reach {
  return { down: down * factor, up: up * factor };
}

/** A score, or a paired difference of scores, within one task. NaN stands for undefined. */
export class TaskStatistic {
  readonly value: number;
  readonly terms: readonly (readonly [cell: Cell, weight: number])[];
  /** By tail. The search for seeds that would settle a remedy asks for the same ones many times. */
  private readonly resampled = new Map<number, Bounds>();
  private tallied?: { readonly differing: number; readonly above: number; readonly below: number };
  private shape?: Shape;
  /** By threshold. */
  private readonly beyond = new Map<number, number>();

  /** Arms that are the same by construction share a cell, so their weights cancel. */
  constructor(
    readonly basis: Basis,
    private readonly weights: ReadonlyMap<Cell, number>,
  ) {
    this.terms = [...weights].filter(([, weight]) => weight !== 0);
    this.value = sum([...weights].map(([{ value }, weight]) => weight * value));
  }

  /** The paired difference. Both must be of one table. */
  minus(other: TaskStatistic): TaskStatistic {
    const weights = new Map(this.weights);
    for (const [cell, weight] of other.weights) weights.set(cell, (weights.get(cell) ?? 0) - weight);
    return new TaskStatistic(this.basis, weights);
  }

  /** How far the interval reaches over the seeds. The upper bound of a loss is what calls it harmless, and so is stricter. */
  reach(tail: number, options: IntervalOptions, isLoss: boolean): Reach {
    const { basis, terms } = this;
    if (terms.length === 0) return { down: 0, up: 0 };
    const isBinomial = basis.isBinary && sum(terms.map(([, weight]) => Math.abs(weight))) <= 2;
    const sampled = isBinomial ? this.binomialReach(tail, options) : this.resampledReach(tail, options);
    const unseen = isBinomial && terms.length === 1 ? { down: 0, up: 0 } : this.unseenReach(options);
    const crashes = isLoss && basis.unit === "seed" && !isBinomial ? this.crashReach(tail, options) : 0;
    return { down: Math.max(sampled.down, unseen.down), up: Math.max(sampled.up, unseen.up, crashes) };
  }

  range(): Bounds {
    const { low, high } = this.basis.range;
    const end = (ifAdded: number, ifSubtracted: number): number =>
      sum(this.terms.map(([, weight]) => weight * (weight > 0 ? ifAdded : ifSubtracted)));
    return { low: end(low, high), high: end(high, low) };
  }

  /** A difference's value in one unit. Sides that all lack a score there do not differ. */
  private differenceIn(unit: number): number {
    let [total, size, scored] = [0, 0, false];
    for (const [cell, weight] of this.terms) {
      const score = cell.scoreIn(unit);
      total += weight * score;
      size += Math.abs(score);
      scored ||= Number.isFinite(score);
    }
    return !scored || Math.abs(total) <= ROUNDING * size ? 0 : total;
  }

  /** The units in which the value is not 0, and its sums over those in which it is above 0 and below. */
  private tally(): NonNullable<TaskStatistic["tallied"]> {
    if (this.tallied) return this.tallied;
    let [differing, above, below] = [0, 0, 0];
    for (let unit = 0; unit < this.basis.units; unit++) {
      const difference = this.differenceIn(unit);
      if (difference !== 0) differing++;
      if (difference > 0) above += difference;
      else below -= difference;
    }
    this.tallied = { differing, above, below };
    return this.tallied;
  }

  private binomialReach(tail: number, { seedFactor }: IntervalOptions): Reach {
    const { units, range } = this.basis;
    const { above, below, differing } = this.tally();
    const [first, second] = [above, below].map((total) => ((seedFactor ?? 1) * total) / range.high);
    const trials = (seedFactor ?? 1) * units;
    const { low, high } =
      this.terms.length === 1 ? clopperPearson(first, trials, tail) : tango(first, second, trials, tail);
    const reach = { down: this.value - range.high * low, up: range.high * high - this.value };
    return scaled(reach, seedFactor === undefined || differing === 0 ? 1 : POWER_FACTOR);
  }

  resampledReach(tail: number, { changed, seedFactor }: IntervalOptions): Reach {
    const { units, resampling } = this.basis;
    const { low, high } =
      this.resampled.get(tail) ?? resampledBounds(this.value, this.resamples(), resampling, tail);
    this.resampled.set(tail, { low, high });
    const reach = { down: this.value - low, up: high - this.value };
    if (changed === undefined && seedFactor === undefined) return reach;
    const quantile = (count: number): number => studentQuantile(1 - tail, count - 1);
    const implied =
      resampling === "jackknife"
        ? quantile(units)
        : normalQuantile(1 - tail) * Math.sqrt((units - 1) / units);
    // Only the changed units inform the variance, so they are what Student's t has to go by.
    if (changed !== undefined)
      return scaled(reach, Math.max(1, quantile(Math.max(LEAST_UNITS, changed)) / implied));
    const factor = seedFactor as number;
    return scaled(reach, (POWER_FACTOR * quantile(factor * units)) / implied / Math.sqrt(factor));
  }

  private resamples(): Float64Array {
    const combined = new Float64Array(this.terms[0][0].resamples.length);
    for (const [{ resamples }, weight] of this.terms)
      for (let index = 0; index < combined.length; index++) combined[index] += weight * resamples[index];
    return combined;
  }

  /** How many units differ: from 0 for a difference, and for a score from the value that most of them have. */
  private differing(): number {
    if (this.terms.length > 1) return this.tally().differing;
    const [[cell]] = this.terms;
    const { units } = this.basis;
    const othersThan = (_: unknown, usual: number): number => {
      let others = 0;
      for (let unit = 0; unit < units; unit++) others += Number(cell.scoreIn(unit) !== cell.scoreIn(usual));
      return others;
    };
    const fewest = Math.min(...Array.from({ length: Math.min(units, LEAST_DIFFERING) }, othersThan));
    return 2 * fewest < units ? fewest : Number.POSITIVE_INFINITY;
  }

  /** Noise makes every seed differ a little, which says nothing of how often an episode crashes. */
  private crashReach(
    tail: number,
    { simultaneous, seen = this.basis.seen, seedFactor }: IntervalOptions,
  ): number {
    const { units, worst = seen.low } = this.basis;
    const seeds = (seedFactor ?? 1) * units;
    this.shape ??= shapeOf(this.influences());
    const skewed = hallReach(this.shape, seeds, tail) * (seedFactor === undefined ? 1 : POWER_FACTOR);
    const spread = Math.max(seen.high, worst) - Math.min(seen.low, worst);
    const isRare = (seedFactor ?? 1) * this.countBeyond(NOISE_SHARE * spread) < LEAST_DIFFERING;
    return Math.max(skewed, isRare ? spread * unseenShare(seeds, simultaneous) : 0);
  }

  /** What each unit adds to the value, to the first order. For a mean, that is its distance from the mean. */
  private influences(): Float64Array {
    const influences = new Float64Array(this.basis.units);
    for (const [cell, weight] of this.terms) {
      const usual = mean(cell.denominators);
      for (const [unit, denominator] of cell.denominators.entries())
        influences[unit] +=
          weight * (cell.score(cell.numerators[unit], usual) - (cell.value * denominator) / usual);
    }
    return influences;
  }

  private countBeyond(threshold: number): number {
    let count = this.beyond.get(threshold);
    if (count !== undefined) return count;
    count = 0;
    for (let unit = 0; unit < this.basis.units; unit++)
      if (Math.abs(this.differenceIn(unit)) > threshold) count++;
    this.beyond.set(threshold, count);
    return count;
  }

  private unseenReach({ simultaneous, seen = this.basis.seen, seedFactor = 1 }: IntervalOptions): Reach {
    const { unit, units, range } = this.basis;
    if (unit === "game" || seedFactor * this.differing() >= LEAST_DIFFERING) return { down: 0, up: 0 };
    const { low, high } = seen.high > seen.low ? seen : range;
    const reach =
      this.terms.length > 1
        ? { down: high - low, up: high - low }
        : { down: this.value - low, up: high - this.value };
    return scaled(reach, unseenShare(seedFactor * units, simultaneous));
  }
}
