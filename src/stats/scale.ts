// The values that a metric takes: those that were seen, and those that it is known to be held to.
import { isPercent, type Metric } from "../engine/metric.js";
import type { Bounds } from "./interval.js";
import { countOf, type EpisodeRow, type Scored } from "./rows.js";

export interface Scale {
  /** An end that is not known is infinite. */
  readonly range: Bounds;
  /** Whether every episode scores one end of the range or the other, as a success or a failure does. */
  readonly isBinary: boolean;
}

/** Not finite where a ratio's denominator is 0. */
export function episodeScore(row: Scored, metric: Metric): number {
  const count = countOf(row, metric.count) ?? Number.NaN;
  if (metric.per === undefined) return count;
  return ((isPercent(metric) ? 100 : 1) * count) / (countOf(row, metric.per) ?? Number.NaN);
}

function idleEpisode(row: Scored): Scored | undefined {
  return row.whenIdle && { ...row, counts: row.whenIdle };
}

/** From the lowest score of an episode to the highest, those of idling included. */
export function seenIn(rows: readonly Scored[], metric: Metric): Bounds {
  let [low, high] = [Number.POSITIVE_INFINITY, Number.NEGATIVE_INFINITY];
  const see = (row: Scored | undefined): void => {
    const score = row ? episodeScore(row, metric) : Number.NaN;
    if (!Number.isFinite(score)) return;
    if (score < low) low = score;
    if (score > high) high = score;
  };
  for (const row of rows) {
    see(row);
    see(idleEpisode(row));
  }
  return { low, high };
}

export function hull(ranges: readonly Bounds[]): Bounds {
  return {
    low: Math.min(...ranges.map(({ low }) => low)),
    high: Math.max(...ranges.map(({ high }) => high)),
  };
}

/** The score of a success, if the episodes' scores could be those of successes and failures. */
function successScore(seen: Bounds, metric: Metric): number {
  if (isPercent(metric) || (seen.low === 0 && seen.high === 100)) return 100;
  // Zeros alone do not show what else could happen, but nobody gives a rate a margin of 1 or more.
  return seen.high === 0 && (metric.margin ?? 0) >= 1 ? Number.NaN : 1;
}

/** A range is known where the metric states it, where it is a rate of successes, or where it is a share in percent. */
export function scaleOf(rows: readonly EpisodeRow[], metric: Metric): Scale {
  const seen = seenIn(rows, metric);
  const success = successScore(seen, metric);
  const isOutcome = (row: Scored): boolean => {
    const score = episodeScore(row, metric);
    return (score === 0 || score === success) && (metric.per === undefined || countOf(row, metric.per) === 1);
  };
  const { least = Number.NEGATIVE_INFINITY, most = Number.POSITIVE_INFINITY } = metric;
  const isShare = (metric.least ?? 0) === 0 && (metric.most ?? success) === success;
  if (isShare && success > 0 && rows.every((row) => isOutcome(row) && isOutcome(idleEpisode(row) ?? row)))
    return { range: { low: 0, high: success }, isBinary: true };
  const isWithinWhole = isShare && isPercent(metric) && seen.low >= 0 && seen.high <= 100;
  // An interval must hold its estimate, even if a scene breaks the range that it states.
  const range = isWithinWhole ? { low: 0, high: 100 } : hull([{ low: least, high: most }, seen]);
  return { range, isBinary: false };
}
