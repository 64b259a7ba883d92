import { portable, studentQuantile } from "./distributions.js";
import { mean, variance } from "./moments.js";

/** What an upper bound needs to know of a sample. */
export interface Shape {
  readonly deviation: number;
  /** The mean cubed distance from the mean, in standard deviations. */
  readonly skew: number;
}

export function shapeOf(values: Float64Array): Shape {
  const [centre, deviation] = [mean(values), Math.sqrt(variance(values))];
  const cubes = values.map((value) => {
    const distance = (value - centre) / deviation;
    return distance * distance * distance;
  });
  return { deviation, skew: deviation > 0 ? mean(cubes) : 0 };
}

/**
 * How far above the mean of `count` values its upper bound lies, by the cubic transformation of Student's t in Hall
 * (1992), "On the removal of skewness by transformation". A sample with a few large values has usually missed others.
 */
export function hallReach({ deviation, skew }: Shape, count: number, tail: number): number {
  const shifted = -studentQuantile(1 - tail, count - 1) / Math.sqrt(count) - skew / (6 * count);
  // The inverse is 3 (root − 1) / skew, written so that it holds at a skew of 0 too.
  const root = portable(Math.cbrt(1 + skew * shifted));
  return (-3 * deviation * shifted) / (root * root + root + 1);
}
