import { isDeepStrictEqual } from "node:util";

// A registered symbol, so that a chunk made by another copy of this package is still a chunk.
const CHUNK: unique symbol = Symbol.for("tickgap.chunk");

/** Actions for successive ticks. It has a type of its own because an action may itself be a list. */
export interface Chunk<Action> {
  readonly [CHUNK]: true;
  readonly actions: readonly Action[];
  /** Set where this is no new chunk, but the one before it, which plays on from where it is. */
  readonly goesOn?: true;
}

/** A policy's answer to one observation. */
export type Decision<Action> = Action | Chunk<Action>;

export const NO_TIMELINE =
  "The policy takes timing or has an observe hook, and this command has neither to give it.";

/** What a real client knows as it sends a request. It never holds the coming latency. */
export interface PolicyTiming<Action = unknown> {
  /** The tick that is observed. */
  readonly tick: number;
  /** Ticks from observation to effect, for the latest answer that has landed. */
  readonly delay?: number;
  /** How many of the policy's latest answers are still on their way. Only `inflight=` makes it more than 0. */
  readonly awaited?: number;
  /** The action that led to the observed state. */
  readonly action: Action;
  /** What the answers that have arrived have fixed: `pending[k]` would drive the step to tick + 1 + k if no other came. */
  readonly pending: readonly Action[];
  /** For a forecaster: the actions that will be played up to the tick that it forecasts, waiting ones included. */
  readonly ahead?: readonly Action[];
}

/** A policy within one episode. It may keep state. */
export interface Player<Observation = unknown, Action = unknown> {
  /** Answers the observation of `tick`, counted from 0. Its arguments are valid only until the answer. */
  decide(
    observation: Observation,
    tick: number,
    timing?: PolicyTiming<Action>,
  ): Decision<Action> | Promise<Decision<Action>>;
  /** Sees every tick once, skipped ones too, and before any decision on it. */
  observe?(observation: Observation, tick: number): void;
  /** The probability of each candidate in the latest decision, in the candidates' order. */
  probabilities?(): ArrayLike<number>;
}

/** A way to play. It starts anew for each episode, and takes any randomness from the seed. */
export interface Policy<Observation = unknown, Action = unknown> {
  start(seed: number): Player<Observation, Action>;
  /** Set where an answer depends on no earlier call, so that a call whose answer is known may be left out. */
  readonly isStateless?: boolean;
}

/** When a policy answers several episodes at once: always, or only if a batch's size is given. */
export type Batching = "always" | "on-request";

/** A player that decides in its own way, and leaves the rest to another. That one may have its hook only once it has begun. */
export function around<Observation, Action>(
  inner: Player<Observation, Action>,
  decide: Player<Observation, Action>["decide"],
  probabilities = inner.probabilities?.bind(inner),
): Player<Observation, Action> {
  const observe = (observation: Observation, tick: number): void => inner.observe?.(observation, tick);
  return {
    decide,
    probabilities,
    get observe() {
      return inner.observe && observe;
    },
  };
}

/** The policy of a rule that keeps no state. */
export function statelessPolicy<Observation, Action>(
  decide: Player<Observation, Action>["decide"],
): Policy<Observation, Action> {
  const player = { decide };
  return { start: () => player, isStateless: true };
}

/** Marks several actions as one decision, to be played out while the policy thinks about the next. */
export function chunk<Action>(actions: readonly Action[]): Chunk<Action> {
  if (actions.length === 0) throw new RangeError("A chunk needs at least one action.");
  return { [CHUNK]: true, actions };
}

export function goingOn<Action>(latest: Chunk<Action>): Chunk<Action> {
  return { ...latest, goesOn: true };
}

export function isChunk<Action>(decision: Decision<Action>): decision is Chunk<Action> {
  return typeof decision === "object" && decision !== null && CHUNK in decision;
}

/** Actions are plain data, so two are the same when their contents are. */
export function isSameAction(one: unknown, other: unknown): boolean {
  return one === other || (typeof one === "object" && isDeepStrictEqual(one, other));
}

/** What became of an episode's chunks. */
export interface ChunkUse {
  /** Ticks that a chunk had an action for. The others were starved, or played a single action. */
  readonly playedTicks: number;
  /** Summed over those: the ticks from the newest chunk's observation to the state that its action was played in. */
  readonly ageTicks: number;
  readonly landed: number;
  /** Chunks that had no action left when they landed. */
  readonly expired: number;
}
