import type { Chance, MarkovHost } from "../emulator/markov-host.js";
import { InputError } from "../io/input-error.js";
import type { World } from "./world.js";

/**
 * When a decision takes effect. In the paper's model it does so at its own observation. In the emulator it does so at
 * the end of its gap, and `lag` ticks later still. They are the same only with no skips and no lag.
 */
export type Onset = "observation" | { readonly lag: number };

/** The most transitions in a process, and the most of them times the horizon, which is the work of one solution. */
const MAX_TRANSITIONS = 2_000_000;
const MAX_WORK = 200_000_000;

/**
 * A world and its host as one decision process, over the augmented states that some policy can reach. A state has one
 * move for each action on an observed tick, one move on a skipped tick, and none once the episode has ended.
 */
export interface Process {
  readonly horizon: number;
  readonly start: readonly Chance[];
  /** The world's state within each augmented state. */
  readonly worldState: Int32Array;
  /** The moves of state x run from `firstMove[x]` to just before `firstMove[x + 1]`. */
  readonly firstMove: Int32Array;
  /** Each move's expected reward. */
  readonly reward: Float64Array;
  /** Likewise, the transitions of each move. */
  readonly firstTransition: Int32Array;
  readonly target: Int32Array;
  readonly probability: Float64Array;
}

/** Numbers things in the order in which they are first met. */
class Register<Item> {
  readonly items: Item[] = [];
  private readonly numbers = new Map<string, number>();

  numberOf(key: string, item: Item): number {
    if (!this.numbers.has(key)) this.numbers.set(key, this.items.push(item) - 1);
    return this.numbers.get(key) as number;
  }
}

/** All of an augmented state but the world's part. */
interface Clockwork {
  readonly host: number;
  /** The newest decision, which may still be on its way. */
  readonly decision: number;
  /** The newest answer to have arrived, as of each recent tick. The latest is first. */
  readonly arrived: readonly number[];
}

/** Folds the host, the held action and any pending ones into the state (section 5 of the paper). */
export function augment(world: World, host: MarkovHost, onset: Onset): Process {
  const { horizon, idle } = world;
  const lag = onset === "observation" ? 0 : onset.lag;
  const most = Math.min(MAX_TRANSITIONS, Math.floor(MAX_WORK / horizon));
  const clockworks = new Register<Clockwork>();
  const clockworkOf = (clockwork: Clockwork): number =>
    clockworks.numberOf(`${clockwork.host} ${clockwork.decision} ${clockwork.arrived}`, clockwork);
  const states = new Register<readonly [state: number, clockwork: number]>();
  const stateOf = (state: number, clockwork: number): number =>
    states.numberOf(`${state} ${clockwork}`, [state, clockwork]);

  const first = clockworkOf({ host: 0, decision: idle, arrived: new Array(Math.max(1, lag)).fill(idle) });
  const start = world.start.map(({ state, probability }) => ({ state: stateOf(state, first), probability }));
  const [firstMove, firstTransition] = [[0], [0]];
  const [reward, target, probability]: number[][] = [[], [], []];
  // The list grows as the loop meets new states.
  for (const [state, clockwork] of states.items) {
    const now = clockworks.items[clockwork];
    const effects = world.effects[state];
    const decisions = host.observes(now.host) || effects.length === 0 ? effects.keys() : [now.decision];
    for (const decision of decisions) {
      let expected = 0;
      for (const tick of host.next(now.host, decision)) {
        const arrives = onset === "observation" || host.observes(tick.state);
        const arrived = [arrives ? decision : now.arrived[0], ...now.arrived];
        const effect = effects[arrived[lag]];
        const following = clockworkOf({ host: tick.state, decision, arrived: arrived.slice(0, -1) });
        expected += tick.probability * effect.reward;
        for (const next of effect.next) {
          target.push(stateOf(next.state, following));
          probability.push(tick.probability * next.probability);
        }
      }
      reward.push(expected);
      firstTransition.push(target.length);
      // Each state of the clockwork holds `lag` actions, so a long lag meets the limit sooner.
      if (Math.max(target.length, clockworks.items.length * lag) > most) {
        throw new InputError(
          `The world is too large to solve exactly: with its host and pending actions it has over ${most.toLocaleString("en-US")} ` +
            `transitions, the limit at a horizon of ${horizon}. Use fewer states or actions, or a shorter horizon, lag or gap.`,
        );
      }
    }
    firstMove.push(reward.length);
  }
  return {
    horizon,
    start,
    worldState: Int32Array.from(states.items, ([state]) => state),
    firstMove: Int32Array.from(firstMove),
    reward: Float64Array.from(reward),
    firstTransition: Int32Array.from(firstTransition),
    target: Int32Array.from(target),
    probability: Float64Array.from(probability),
  };
}
