import type { Interval } from "../stats/interval.js";

/** The gain over the actor alone at one thinking time. */
export interface ScanPoint {
  readonly thinkingMs: number;
  readonly gain: Interval;
}

/** The thinking time at which asking stops paying. */
export interface BreakEven {
  /**
   * `never-pays`: even an instant thinker brings no sure gain. `found`: the gain reaches zero. `beyond-range`: it is
   * still above zero at the last time scanned. `undecided`: there is no interval to go by.
   */
  readonly end: "never-pays" | "found" | "beyond-range" | "undecided";
  /** Where the estimated gain first reaches zero, on a straight line between two scanned times. */
  readonly stopsPayingMs: number | null;
  /** The last time scanned before the gain's lower bound first reaches zero. */
  readonly surelyPaysUpToMs: number | null;
  /** By rising time, from the instant thinker at 0. */
  readonly scan: readonly ScanPoint[];
}

export function findBreakEven(scan: readonly ScanPoint[]): BreakEven {
  const { low } = scan[0].gain;
  if (low === null || low <= 0)
    return {
      end: low === null ? "undecided" : "never-pays",
      stopsPayingMs: null,
      surelyPaysUpToMs: null,
      scan,
    };
  const firstAtZero = (bound: keyof Interval): number =>
    scan.findIndex(({ gain }) => (gain[bound] ?? 0) <= 0);
  const unsure = firstAtZero("low");
  const surelyPaysUpToMs = scan[(unsure < 0 ? scan.length : unsure) - 1].thinkingMs;
  const crossing = firstAtZero("estimate");
  if (crossing < 1) return { end: "beyond-range", stopsPayingMs: null, surelyPaysUpToMs, scan };
  const [before, after] = [scan[crossing - 1], scan[crossing]];
  const [above, below] = [before.gain.estimate ?? 0, after.gain.estimate ?? 0];
  const stopsPayingMs =
    before.thinkingMs + ((after.thinkingMs - before.thinkingMs) * above) / (above - below);
  return { end: "found", stopsPayingMs, surelyPaysUpToMs, scan };
}
