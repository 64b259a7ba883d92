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

/** A policy within one episode. It may keep state. */
export interface Player<Observation = unknown, Action = unknown> {
  /** Answers the observation of `tick`, counted from 0. The observation is valid only until the answer. */
  decide(observation: Observation, tick: number): Decision<Action> | Promise<Decision<Action>>;
  /** The probability of each candidate in the latest decision, in the candidates' order. */
  probabilities?(): ArrayLike<number>;
}

/** A way to play. It starts anew for each episode, and takes any randomness from the seed. */
export interface Policy<Observation = unknown, Action = unknown> {
  start(seed: number): Player<Observation, Action>;
}

/** The policy of a rule that keeps no state. */
export function statelessPolicy<Observation, Action>(
  decide: Player<Observation, Action>["decide"],
): Policy<Observation, Action> {
  const player = { decide };
  return { start: () => player };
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
