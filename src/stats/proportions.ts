// Intervals for a score that is 0 or 1. A count may be a fraction, where a seed's score is a mean over models or runs.
import { betaQuantile, normalQuantile } from "./distributions.js";
import type { Bounds } from "./interval.js";

const BISECTIONS = 50;

/** Clopper and Pearson's interval, with `tail` outside each end. At 0.025, 10 of 10 give [0.6915, 1]. */
export function clopperPearson(successes: number, trials: number, tail: number): Bounds {
  const failures = trials - successes;
  if (successes > failures) {
    const { low, high } = clopperPearson(failures, trials, tail);
    return { low: 1 - high, high: 1 - low };
  }
  return {
    low: successes > 0 ? betaQuantile(tail, successes, failures + 1) : 0,
    high: betaQuantile(1 - tail, successes + 1, failures),
  };
}

function tangoHigh(onlyFirst: number, onlySecond: number, pairs: number, quantile: number): number {
  const isRejected = (difference: number): boolean => {
    // the likeliest share of pairs in which only the second succeeds, given this difference
    const linear = (2 * pairs - onlyFirst + onlySecond) * difference - onlyFirst - onlySecond;
    const constant = -onlySecond * difference * (1 - difference);
    const share = (Math.sqrt(Math.max(0, linear * linear - 8 * pairs * constant)) - linear) / (4 * pairs);
    const excess = pairs * difference - (onlyFirst - onlySecond);
    return excess * excess > quantile * quantile * pairs * (2 * share + difference * (1 - difference));
  };
  let [inside, outside] = [(onlyFirst - onlySecond) / pairs, 1];
  for (let step = 0; step < BISECTIONS; step++) {
    const middle = (inside + outside) / 2;
    if (isRejected(middle)) outside = middle;
    else inside = middle;
  }
  return outside;
}

/**
 * Tango's score interval for the first rate less the second, from the pairs in which only one succeeds (Statistics in
 * Medicine 17, 1998). At a tail of 0.025, 10 pairs that all agree give ±0.2775.
 */
export function tango(onlyFirst: number, onlySecond: number, pairs: number, tail: number): Bounds {
  const quantile = normalQuantile(1 - tail);
  return {
    low: -tangoHigh(onlySecond, onlyFirst, pairs, quantile),
    high: tangoHigh(onlyFirst, onlySecond, pairs, quantile),
  };
}
