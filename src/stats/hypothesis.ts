import type { Interval } from "./interval.js";
import type { PolicySplit, ScheduleSplit } from "./split-types.js";

/** Each figure of a split that a hypothesis can be about. The first two need no policy. */
export const CONTRASTS = {
  time: (split) => split.time,
  loopLag: (split, policy) => (policy ?? split).loopLag,
  gap: (_, policy) => policy?.gap,
  quality: (_, policy) => policy?.quality,
  speedGain: (_, policy) => policy?.speedGain,
  qualityNoWait: (_, policy) => policy?.qualityNoWait,
  interaction: (_, policy) => policy?.interaction,
  input: (_, policy) => policy?.input,
  policy: (_, policy) => policy?.policy,
  improvement: (_, policy) => policy?.improvement,
} satisfies Record<string, (split: ScheduleSplit, policy?: PolicySplit) => Interval | null | undefined>;

export type Contrast = keyof typeof CONTRASTS;

/** The claim that a figure lies above one number, below another, or between the two. */
export interface VerdictLines {
  readonly above?: number;
  readonly below?: number;
}

export type Support = "supported" | "refuted" | "inconclusive";

/** Supported when the whole interval is inside the lines, and refuted when none of it is. */
export function judge(
  { low, high }: Interval,
  { above = -Infinity, below = Infinity }: VerdictLines,
): Support {
  if (low === null || high === null) return "inconclusive";
  if (low > above && high < below) return "supported";
  return high <= above || low >= below ? "refuted" : "inconclusive";
}

/** A figure from elsewhere, which may come without an interval. */
export interface Published {
  readonly estimate: number;
  readonly low?: number;
  readonly high?: number;
}

export interface Agreement {
  /** The estimates have one sign, or neither interval excludes 0. */
  readonly sign: boolean;
  /** The intervals overlap. A figure without an interval must lie within ours. */
  readonly size: boolean;
}

export function compareWith({ estimate, low, high }: Interval, published: Published): Agreement | null {
  if (estimate === null || low === null || high === null) return null;
  const { low: theirLow = published.estimate, high: theirHigh = published.estimate } = published;
  const bothAllowZero = Math.max(low, theirLow) <= 0 && Math.min(high, theirHigh) >= 0;
  return {
    sign: bothAllowZero || Math.sign(estimate) === Math.sign(published.estimate),
    size: low <= theirHigh && theirLow <= high,
  };
}
