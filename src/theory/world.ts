import type { Chance } from "../emulator/markov-host.js";
/** What an action does in a state. */
export interface Effect {
  readonly reward: number;
  readonly next: readonly Chance[];
}

/** A policy as a table: the number of its action in each state. */
export type Table = readonly number[];

/** A Markov decision process with a finite horizon. States and actions are numbered by their place in the lists. */
export interface World {
  readonly states: readonly string[];
  readonly actions: readonly string[];
  /** An episode's length in ticks, unless it ends sooner. */
  readonly horizon: number;
  readonly tickMs: number;
  readonly lag: number;
  /** The largest loss of return that does not matter. */
  readonly margin?: number;
  /** The action in force before the first decision. */
  readonly idle: number;
  readonly start: readonly Chance[];
  /** By state and then by action. A state with none ends the episode. */
  readonly effects: readonly (readonly Effect[])[];
  readonly policies: ReadonlyMap<string, Table>;
}
