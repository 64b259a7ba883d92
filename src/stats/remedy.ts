import type { Interval } from "./interval.js";

/** What would close the gap to within the margin. */
export type Remedy = "none" | "either" | "speed-up" | "retrain" | "both" | "inconclusive";

/** How an intervention did against its baseline, by section 4.3 of the paper. */
export type Verdict = "failure" | "partial" | "strong";

/** The loss now, and what each remedy would leave of it. */
export interface Losses {
  readonly gap: Interval;
  /** Left by perfect imitation. */
  readonly time: Interval;
  /** Left by an instant server. */
  readonly qualityNoWait: Interval;
}

/** Past this many seeds, a question counts as one that no run would settle. */
const MAX_SEEDS_TO_SETTLE = 1_000_000;

/** A remedy suffices when the upper bound of what it leaves is under the margin. Null where an interval is missing. */
export function chooseRemedy({ gap, time, qualityNoWait }: Losses, margin: number): Remedy | null {
  if (gap.high === null) return null;
  if (gap.high < margin) return "none";
  if (time.low === null || time.high === null || qualityNoWait.low === null || qualityNoWait.high === null)
    return null;
  const retrainingSuffices = time.high < margin;
  if (qualityNoWait.high < margin) return retrainingSuffices ? "either" : "speed-up";
  if (retrainingSuffices) return "retrain";
  return time.low > margin && qualityNoWait.low > margin ? "both" : "inconclusive";
}

/** The fewest seeds at which the remedy would be conclusive, if the estimates held and intervals shrank as 1/√seeds. */
export function seedsToSettle(
  lossesAt: (seedFactor: number) => Losses,
  seeds: number,
  margin: number,
): number | null {
  const settles = (count: number): boolean =>
    chooseRemedy(lossesAt(count / seeds), margin) !== "inconclusive";
  let [tooFew, enough] = [seeds, MAX_SEEDS_TO_SETTLE];
  if (seeds >= enough || !settles(enough)) return null;
  while (enough - tooFew > 1) {
    const middle = Math.floor((tooFew + enough) / 2);
    if (settles(middle)) enough = middle;
    else tooFew = middle;
  }
  return enough;
}

/** Strong needs a sure improvement, and what is left of quality both within the margin and surely less than time. */
export function chooseVerdict(
  improvement: Interval,
  quality: Interval,
  time: Interval,
  margin: number,
): Verdict | null {
  if (improvement.low === null) return null;
  if (improvement.low <= 0) return "failure";
  if (quality.estimate === null || quality.high === null || time.low === null) return null;
  return quality.estimate <= margin && quality.high < time.low ? "strong" : "partial";
}
