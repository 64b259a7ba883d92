import type { Bounds, Interval } from "./interval.js";

/** The two ideals: to answer within a tick, and to match the teacher. */
export type Ideal = "speed-up" | "retrain";

/** What would close the gap to within the margin. */
export type Remedy = "none" | "either" | Ideal | "both" | "inconclusive";

/** How an intervention did against its baseline, by section 4.3 of the paper. */
export type Verdict = "failure" | "partial" | "strong";

/** The loss now, and what each ideal would gain and leave. */
export interface Prospects {
  readonly gap: Bounds;
  readonly gains: Readonly<Record<Ideal, Bounds>>;
  readonly leaves: Readonly<Record<Ideal, Bounds>>;
}

const IDEALS: readonly Ideal[] = ["speed-up", "retrain"];
/** Past this many seeds, a question counts as one that no run would settle. */
const MAX_SEEDS_TO_SETTLE = 1_000_000;

/** A remedy is named when it surely leaves less than the margin, and surely gains. Null where an interval is missing. */
export function chooseRemedy({ gap, gains, leaves }: Prospects, margin: number): Remedy | null {
  if (gap.high < margin && gains["speed-up"].high < margin) return "none";
  const all = [gap, ...Object.values(gains), ...Object.values(leaves)];
  if (all.some(({ low, high }) => Number.isNaN(low) || Number.isNaN(high))) return null;
  const enough = IDEALS.filter((ideal) => leaves[ideal].high < margin && gains[ideal].low > 0);
  if (enough.length > 0) return enough.length === 2 ? "either" : enough[0];
  return IDEALS.every((ideal) => leaves[ideal].low > margin) ? "both" : "inconclusive";
}

/** Of the ideals that surely gain more than the margin, the one that gains most. */
export function chooseFirst(gains: Readonly<Record<Ideal, Interval | null>>, margin: number): Ideal | null {
  const sizeOf = (ideal: Ideal): number => gains[ideal]?.estimate ?? 0;
  const sure = IDEALS.filter((ideal) => (gains[ideal]?.low ?? 0) > margin);
  return sure.sort((one, other) => sizeOf(other) - sizeOf(one))[0] ?? null;
}

/** The fewest seeds at which the projected bounds name a remedy. */
export function seedsToSettle(
  prospectsAt: (seedFactor: number) => Prospects,
  seeds: number,
  margin: number,
): number | null {
  const settles = (count: number): boolean =>
    chooseRemedy(prospectsAt(count / seeds), margin) !== "inconclusive";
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
