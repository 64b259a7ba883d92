import { createRandom } from "../engine/random.js";

/**
 * For an episode's seed, the endless series of gaps: the ticks from each request to its answer, at least 1. A request
 * that fails brings no answer, and its gap is given as a negative number.
 */
export type GapSource = (seed: number) => () => number;

/** For an episode's seed, the endless series of times from each request to an answer, in milliseconds. */
export type LatencySource = (seed: number) => () => number;

/** Ticks from one observation to the next: ceil(latency / tick), at least 1. At 35 Hz, 60 ms gives 3. */
export function gapTicks(latencyMs: number, tickMs: number): number {
  // The allowance keeps a latency of exactly n ticks at n when the division rounds up.
  return Math.max(1, Math.ceil(latencyMs / tickMs - 1e-9));
}

export function constantGaps(gap: number): GapSource {
  return () => () => gap;
}

/** The ticks to each answer for a caller that repeats a failed request as it was. */
export function withRetries(gaps: GapSource): GapSource {
  return (seed) => {
    const nextGap = gaps(seed);
    return () => {
      for (let waited = 0; ; ) {
        const gap = nextGap();
        waited += Math.abs(gap);
        if (gap > 0) return waited;
      }
    };
  };
}

/** The gaps of list number seed mod n, over and over. */
export function cyclingGaps(lists: readonly ArrayLike<number>[]): GapSource {
  return (seed) => {
    const gaps = lists[seed % lists.length];
    let index = 0;
    return () => gaps[index++ % gaps.length];
  };
}

/**
 * A two-state host: a tick is skipped with one chance after an observed tick and another after a skipped one.
 * Every tick takes one draw from the same stream, so on one seed a higher share only adds skips to a lower one's.
 */
function markovGaps(chanceAfterObserved: number, chanceAfterSkipped: number): GapSource {
  return (seed) => {
    const random = createRandom(seed, "skips");
    return () => {
      if (random() >= chanceAfterObserved) return 1;
      let gap = 2;
      while (random() < chanceAfterSkipped) gap++;
      return gap;
    };
  };
}

/** Each tick is skipped independently. The share must be under 1. */
export function independentGaps(skippedShare: number): GapSource {
  return markovGaps(skippedShare, skippedShare);
}

/** Skips come in runs of `meanRunTicks` on average. The share cannot exceed run / (run + 1). */
export function burstyGaps(skippedShare: number, meanRunTicks: number): GapSource {
  return markovGaps(skippedShare / (meanRunTicks * (1 - skippedShare)), 1 - 1 / meanRunTicks);
}

/** Only this tick is skipped. The first observation is tick 0, so the earliest is 1. */
export function singleSkipGaps(skippedTick: number): GapSource {
  return () => {
    let decisions = 0;
    return () => (++decisions === skippedTick ? 2 : 1);
  };
}
