import { isDeepStrictEqual } from "node:util";

// A registered symbol, so that a chunk made by another copy of this package is still a chunk.
const CHUNK: unique symbol = Symbol.for("tickgap.chunk");

/** Actions for successive ticks. It has a type of its own because an action may itself be a list. */
export interface Chunk<Action> {
  readonly [CHUNK]: true;
  readonly actions: readonly Action[];
  /** Marks a repeat of the previous chunk, which continues from its current position and does not restart. */
  readonly goesOn?: true;
}

/** A policy's answer to one observation. */
export type Decision<Action> = Action | Chunk<Action>;

export const NO_TIMELINE =
  "The policy takes timing or has an observe hook, and this command has neither to give it.";

/** What a real client knows when it sends a request. It never includes that request's own latency. */
export interface PolicyTiming<Action = unknown> {
  /** The tick that is observed. */
  readonly tick: number;
  /** Ticks from observation to effect, for the latest answer that has landed. */
  readonly delay?: number;
  /** How many of the policy's answers are still in flight. It is above 0 only with `inflight=`. */
  readonly awaited?: number;
  /** The action that led to the observed state. */
  readonly action: Action;
  /**
   * The actions that are already queued: `pending[k]` drives the step to tick + 1 + k, unless a newer answer arrives.
   */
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

/** A policy creates a new player for each episode, and takes any randomness from the seed. */
export interface Policy<Observation = unknown, Action = unknown> {
  start(seed: number): Player<Observation, Action>;
  /** True if an answer depends on no earlier call, so that a call with a known answer may be skipped. */
  readonly isStateless?: boolean;
}

/** When a policy answers several episodes at once: always, or only if a batch's size is given. */
export type Batching = "always" | "on-request";

/**
 * Replaces a player's `decide`, and forwards its other methods. `observe` is looked up lazily, since it may appear
 * later.
 */
export function wrapPlayer<Observation, Action>(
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

/** Makes a policy from a function of the observation that keeps no state. */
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

/** Statistics of an episode's chunks. */
export interface ChunkUse {
  /** Ticks on which a chunk supplied the action. On the others the queue was empty, or a single action was played. */
  readonly playedTicks: number;
  /** The sum, over those ticks, of the ticks since the newest chunk's observation. */
  readonly ageTicks: number;
  readonly landed: number;
  /** Chunks that had no action left when they landed. */
  readonly expired: number;
}
