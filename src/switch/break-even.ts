import type { Interval } from "../stats/interval.js";

/** The gain over the actor alone at one thinking time. */
export interface ScanPoint {
  readonly thinkingMs: number;
  readonly gain: Interval;
}

/** The two thinking times between which asking stops paying. Both were played. */
export interface BreakEven {
  /**
   * `never-pays`: even an instant thinker brings no sure gain. `found`: at some time there is surely no gain.
   * `beyond-range`: the gain is sure at every time scanned. `unsettled`: it stops being sure, but is never surely gone.
   * `undecided`: there is no interval to go by.
   */
  readonly end: "never-pays" | "found" | "beyond-range" | "unsettled" | "undecided";
  /** The last time scanned before the gain's lower bound first reaches zero. */
  readonly surelyPaysUpToMs: number | null;
  /** The first time scanned at which its upper bound does. */
  readonly stopsPayingMs: number | null;
  /** By rising time, from the instant thinker at 0. */
  readonly scan: readonly ScanPoint[];
}

/** A gain that fades to nothing is never surely gone, so a scan gives up after this many unsure times in a row. */
const UNSURE_STEPS = 3;

function surelyPays({ gain }: ScanPoint): boolean {
  return gain.low !== null && gain.low > 0;
}

function surelyDoesNot({ gain }: ScanPoint): boolean {
  return gain.high !== null && gain.high <= 0;
}

/** Whether a longer thinking time is worth playing. */
export function isWorthScanningOn(scan: readonly ScanPoint[]): boolean {
  return surelyPays(scan[0]) && !scan.some(surelyDoesNot) && scan.slice(-UNSURE_STEPS).some(surelyPays);
}

export function findBreakEven(scan: readonly ScanPoint[]): BreakEven {
  if (!surelyPays(scan[0])) {
    const end = scan[0].gain.low === null ? "undecided" : "never-pays";
    return { end, surelyPaysUpToMs: null, stopsPayingMs: null, scan };
  }
  const unsure = scan.findIndex((point) => !surelyPays(point));
  const stopsPayingMs = scan.find(surelyDoesNot)?.thinkingMs ?? null;
  return {
    end: unsure < 0 ? "beyond-range" : stopsPayingMs === null ? "unsettled" : "found",
    surelyPaysUpToMs: scan[(unsure < 0 ? scan.length : unsure) - 1].thinkingMs,
    stopsPayingMs,
    scan,
  };
}
