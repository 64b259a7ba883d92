import type { Interval } from "./interval.js";
import type { Sample } from "./scores.js";
import type { Statistic } from "./statistic.js";
import { studentQuantile } from "./student.js";

/** As for 5 games, the fewest that get an interval anywhere else. */
const LEAST_DEGREES = 4;
/** With this many degrees of freedom, t is normal. */
const NORMAL_DEGREES = 10_000;

/**
 * The Bonferroni interval of a paired difference that is zero in all but `changed` games. Only those games inform its
 * spread, and the far tails of a bootstrap are too short when they are few. So the interval is stretched about its
 * estimate, from the quantile that its method implies to Student's t on the changed games.
 */
export function sparseInterval(
  difference: Statistic,
  sample: Sample,
  changed: number,
  simultaneous: number,
): Interval {
  const interval = difference.interval({ simultaneous });
  const { estimate, low, high } = interval;
  if (estimate === null || low === null || high === null) return interval;
  const units = sample[sample.resampled];
  const quantile = (degrees: number): number => studentQuantile(1 - 0.025 / simultaneous, degrees);
  const implied =
    sample.intervalMethod === "jackknife"
      ? quantile(units - 1)
      : quantile(NORMAL_DEGREES) * Math.sqrt((units - 1) / units);
  const excess = Math.max(0, quantile(Math.max(LEAST_DEGREES, changed - 1)) / implied - 1);
  return { estimate, low: low + excess * (low - estimate), high: high + excess * (high - estimate) };
}
