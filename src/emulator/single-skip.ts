import type { GapSource } from "./gaps.js";

/** Only this tick is skipped. The first observation is tick 0, so the earliest is 1. */
export function singleSkipGaps(skippedTick: number): GapSource {
  return () => {
    let decisions = 0;
    return () => (++decisions === skippedTick ? 2 : 1);
  };
}
