// What was not seen. Where hardly any seed differs, resampling shows no variation, though more seeds would bring some.
import { portable } from "./distributions.js";

/** Resampling is trusted from this many differing seeds. */
export const LEAST_DIFFERING = 5;

/**
 * How large a share of seeds can behave in a way that none of these did: the rule of three, 3 / n. Where several
 * intervals must hold at once, the 3 grows to ln(20 × their number).
 */
export function unseenShare(seeds: number, simultaneous = 1): number {
  return Math.min(1, Math.max(3, portable(Math.log(20 * simultaneous))) / seeds);
}
