import type { Decision, Policy } from "../engine/policy.js";

function whenDecided<Action>(
  answer: Decision<Action> | Promise<Decision<Action>>,
  use: (decision: Decision<Action>) => Decision<Action>,
): Decision<Action> | Promise<Decision<Action>> {
  return answer instanceof Promise ? answer.then(use) : use(answer);
}

/** The paper's Hk: after deciding, the policy keeps to that decision for `ticks` more ticks. H0 is the policy itself. */
export function holding<Observation, Action>(
  policy: Policy<Observation, Action>,
  ticks: number,
): Policy<Observation, Action> {
  return {
    start(seed) {
      const player = policy.start(seed);
      let held: Decision<Action>;
      let heldUntil = -1;
      const hold = (decision: Decision<Action>): Decision<Action> => {
        held = decision;
        return decision;
      };
      return {
        decide(observation, tick) {
          if (tick <= heldUntil) return held;
          heldUntil = tick + ticks;
          return whenDecided(player.decide(observation, tick), hold);
        },
      };
    },
  };
}

/** The paper's Lk: the policy decides every time, but answers with its newest decision that is `ticks` old. */
export function stale<Observation, Action>(
  policy: Policy<Observation, Action>,
  ticks: number,
  idle: Action,
): Policy<Observation, Action> {
  return {
    start(seed) {
      const player = policy.start(seed);
      // A ring of the newest decision as of each recent tick.
      const recent = new Array<Decision<Action>>(ticks + 1).fill(idle);
      let now = 0;
      const exchange = (decision: Decision<Action>): Decision<Action> => {
        recent[now % recent.length] = decision;
        return recent[(now + 1) % recent.length];
      };
      return {
        decide(observation, tick) {
          for (; now < tick; now++) recent[(now + 1) % recent.length] = recent[now % recent.length];
          return whenDecided(player.decide(observation, tick), exchange);
        },
      };
    },
  };
}
