// A teacher that samples disagrees with itself, and overriding such a "kind of error" changes the score too.
import type { Interval } from "../../stats/interval.js";

/** The value nearer to 0, or 0 if they lie on both sides of it. */
function nearerZero(one: number | null, other: number | null): number | null {
  if (one === null || other === null) return null;
  return Math.max(Math.min(one, other), Math.min(Math.max(one, other), 0));
}

/**
 * The part of a gain that the control does not show too. `net` is the gain less the control's, which alone would
 * claim harm where the control merely gains more. So a gain or a harm counts only as far as both have it.
 */
export function beyondControl(gain: Interval, net: Interval): Interval {
  return {
    estimate: nearerZero(gain.estimate, net.estimate),
    low: nearerZero(gain.low, net.low),
    high: nearerZero(gain.high, net.high),
  };
}
