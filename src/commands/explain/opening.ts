// A fixed episode is the original one up to the first error of its kind, so nobody need be asked until then.
import type { Policy } from "../../engine/policy.js";
import type { Kind } from "../../stats/confusion.js";

/** The decisions of an episode up to the last new kind of error, and how many came before the first of each kind. */
export interface Opening {
  readonly decisions: unknown[];
  readonly lengths: Record<string, number>;
}

export function keyOfKind({ teacher, policy }: Kind): string {
  return JSON.stringify([teacher, policy]);
}

/** Repeats the opening up to this kind of error, and then lets the policy play, which must keep no state. */
export function afterOpening(policy: Policy, { decisions, lengths }: Opening, kind: Kind): Policy {
  const length = lengths[keyOfKind(kind)] ?? 0;
  return {
    start(seed) {
      const player = policy.start(seed);
      let made = 0;
      return {
        decide: (observation, tick, timing) =>
          made < length ? decisions[made++] : player.decide(observation, tick, timing),
      };
    },
  };
}
