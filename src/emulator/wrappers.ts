import { chunk, type Decision, goingOn, isChunk, type Policy, wrapPlayer } from "../engine/policy.js";
import { InputError } from "../io/input-error.js";

function whenDecided<Action>(
  answer: Decision<Action> | Promise<Decision<Action>>,
  use: (decision: Decision<Action>) => Decision<Action>,
): Decision<Action> | Promise<Decision<Action>> {
  return answer instanceof Promise ? answer.then(use) : use(answer);
}

/** The paper's Hk: after deciding, the policy keeps to that decision for `ticks` more ticks. */
function holding<Observation, Action>(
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
      return wrapPlayer(player, (observation, tick, timing) => {
        if (tick <= heldUntil) return held;
        heldUntil = tick + ticks;
        return whenDecided(player.decide(observation, tick, timing), hold);
      });
    },
  };
}

/** The paper's Lk: the policy decides every time, but answers with its newest decision that is `ticks` old. */
function stale<Observation, Action>(
  policy: Policy<Observation, Action>,
  ticks: number,
  idle: Action,
): Policy<Observation, Action> {
  return {
    start(seed) {
      const player = policy.start(seed);
      // A ring of the newest decision as of each recent tick, with the probabilities that it was made with.
      const recent = new Array<{ decision: Decision<Action>; probabilities?: number[] }>(ticks + 1);
      recent.fill({ decision: idle });
      let now = 0;
      const due = (): (typeof recent)[number] => recent[(now + 1) % recent.length];
      const exchange = (decision: Decision<Action>): Decision<Action> => {
        const probabilities = player.probabilities && Array.from(player.probabilities());
        recent[now % recent.length] = { decision, probabilities };
        return due().decision;
      };
      return wrapPlayer(
        player,
        (observation, tick, timing) => {
          for (; now < tick; now++) recent[(now + 1) % recent.length] = recent[now % recent.length];
          return whenDecided(player.decide(observation, tick, timing), exchange);
        },
        player.probabilities && (() => due().probabilities ?? []),
      );
    },
  };
}

/**
 * Implements queue=: calls a policy that has its own action queue `length` times on one observation, and returns a
 * chunk.
 */
export function drainingQueue<Observation, Action>(
  policy: Policy<Observation, Action>,
  length = 1,
): Policy<Observation, Action> {
  if (length === 1) return policy;
  return {
    start(seed) {
      const player = policy.start(seed);
      return wrapPlayer(player, async (observation, tick, timing) => {
        const actions: Action[] = [];
        while (actions.length < length) {
          const decision = await player.decide(observation, tick, timing);
          if (isChunk(decision))
            throw new InputError(
              "queue= is for a policy that gives one action a call, but this one gave a chunk.",
            );
          actions.push(decision);
        }
        return chunk(actions);
      });
    },
  };
}

/** A policy under `hold=` and `stale=`. Both hand out a decision more than once, and a chunk must then not restart. */
export function withHoldAndStale<Observation, Action>(
  policy: Policy<Observation, Action>,
  settings: { readonly hold?: number; readonly stale?: number },
  idle: Action,
): Policy<Observation, Action> {
  const held = settings.hold ? holding(policy, settings.hold) : policy;
  const wrapped = settings.stale ? stale(held, settings.stale, idle) : held;
  if (wrapped === policy) return policy;
  return {
    start(seed) {
      const player = wrapped.start(seed);
      let latest: Decision<Action> | undefined;
      const markRepeat = (decision: Decision<Action>): Decision<Action> => {
        const isRepeat = decision === latest;
        latest = decision;
        return isRepeat && isChunk(decision) ? goingOn(decision) : decision;
      };
      return wrapPlayer(player, (observation, tick, timing) =>
        whenDecided(player.decide(observation, tick, timing), markRepeat),
      );
    },
  };
}
