import { portable } from "./distributions.js";
/** What counts once: each seed, or by the paper's rule each distinct game. */
export const UNITS = ["seed", "game"] as const;
export type Unit = (typeof UNITS)[number];

/** With fewer seeds or games there is no interval. */
export const LEAST_UNITS = 5;

export type Resampling = "bootstrap" | "jackknife" | "none";
/** `binomial` is Clopper and Pearson's interval for a score, and Tango's for a difference. */
export type IntervalMethod = Resampling | "binomial";

/** What the intervals rest on. */
export interface Sample {
  readonly unit: Unit;
  /** Seeds are one game when the paused teacher meets the same observations in them. */
  readonly games: number;
  readonly seeds: number;
  /** Games with the unit `game`, unless all seeds are one game. */
  readonly resampled: "games" | "seeds";
  readonly intervalMethod: IntervalMethod;
  /** In a suite. The seeds and games are then those of the task with the fewest. */
  readonly taskCount?: number;
}

/** The percentile bootstrap is too narrow on small samples. The paper's rule takes it up earlier. */
export function resamplingFor(units: number, unit: Unit): Resampling {
  return units >= (unit === "game" ? 30 : 100) ? "bootstrap" : units >= LEAST_UNITS ? "jackknife" : "none";
}

// What was not seen. Where hardly any seed differs, resampling shows no variation, though more seeds would bring some.

/** Resampling is trusted from this many differing seeds. */
export const LEAST_DIFFERING = 5;

/**
 * How large a share of seeds can behave in a way that none of these did: the rule of three, 3 / n. Where several
 * intervals must hold at once, the 3 grows to ln(20 × their number).
 */
export function unseenShare(seeds: number, simultaneous = 1): number {
  return Math.min(1, Math.max(3, portable(Math.log(20 * simultaneous))) / seeds);
}
