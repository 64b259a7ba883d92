import { sum } from "../stats/moments.js";

/** One entry of a distribution over numbered states. */
export interface Chance {
  readonly state: number;
  readonly probability: number;
}

/** The paper's skip process Z: a Markov chain whose state says whether a tick is observed. It starts in state 0. */
export interface MarkovHost {
  /** State 0 must observe, since an episode begins with an observation. */
  observes(state: number): boolean;
  /** The state on the next tick, given the newest decision. Assumption 1 holds when the decision plays no part. */
  next(state: number, decision: number): readonly Chance[];
}

/** A host that skips a tick with one chance after an observed tick, and with another after a skipped one. */
function twoStateHost(...skipChances: [afterObserved: number, afterSkipped: number]): MarkovHost {
  const rows = skipChances.map((chance) =>
    [1 - chance, chance].flatMap((probability, state) => (probability === 0 ? [] : { state, probability })),
  );
  return { observes: (state) => state === 0, next: (state) => rows[state] };
}

export function independentHost(skipChance: number): MarkovHost {
  return twoStateHost(skipChance, skipChance);
}

/** Skips come in runs of `meanRunTicks` on average, and make up `skippedShare` of a long episode. */
export function burstyHost(skippedShare: number, meanRunTicks: number): MarkovHost {
  return twoStateHost(Math.min(1, skippedShare / (meanRunTicks * (1 - skippedShare))), 1 - 1 / meanRunTicks);
}

/** A host that observes one tick in every `gap`. */
export function periodicHost(gap: number): MarkovHost {
  return {
    observes: (state) => state === 0,
    next: (state) => [{ state: (state + 1) % gap, probability: 1 }],
  };
}

/** σ(Z): the expected share of skipped ticks within the horizon, for a host that meets Assumption 1. */
export function expectedSkippedShare(host: MarkovHost, horizon: number): number {
  let chances = new Map([[0, 1]]);
  let skipped = 0;
  for (let tick = 0; tick < horizon; tick++) {
    skipped += sum([...chances].map(([state, chance]) => (host.observes(state) ? 0 : chance)));
    const following = new Map<number, number>();
    for (const [from, chance] of chances) {
      for (const { state, probability } of host.next(from, 0))
        following.set(state, (following.get(state) ?? 0) + chance * probability);
    }
    chances = following;
  }
  return skipped / horizon;
}
