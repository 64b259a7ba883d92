import type { Counts } from "../engine/metric.js";

/** The scene as the player finds it: an observation, or the end. Ticks are on the scene's own clock. */
export type Frame =
  | { readonly tick: number; readonly observation: unknown }
  | { readonly tick: number; readonly counts: Counts; readonly dead?: boolean };

/** A scene that runs on the wall clock and never waits. It plays one episode at a time. */
export interface LiveEngine {
  /** As recordings state it. */
  readonly name: string;
  /** How far the clock has already moved on when the first observation is handed over. */
  readonly headStartTicks: number;
  start(seed: number): Promise<Frame>;
  /** Sends an action, and gives the frame of the next tick that passes. */
  act(action: unknown): Promise<Frame>;
  close(): Promise<unknown>;
}
