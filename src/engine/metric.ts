/** What an episode has added up so far, by name. */
export type Counts = Record<string, number>;

/** How counts become a score: the ratio of two totals, or the mean of one count over episodes. */
export interface Metric {
  /** The count that is averaged, or a ratio's numerator. `ticks` is always available. */
  readonly count: string;
  /** A ratio's denominator. The ratio is pooled: Σ count / Σ per. */
  readonly per?: string;
  /** What the score is measured in. A ratio without a unit is in percent, and its differences in points. */
  readonly unit?: string;
  readonly better: "higher" | "lower";
  /** The largest loss that the user accepts. Without a margin, no verdict says whether a fix is enough. */
  readonly margin?: number;
  /** The lowest and highest score that an episode can have, where they are known. Intervals stay between them. */
  readonly least?: number;
  readonly most?: number;
}

/** Whether the metric is reported in percent. */
export function isPercent(metric: Metric): boolean {
  return metric.per !== undefined && metric.unit === undefined;
}
