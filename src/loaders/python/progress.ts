// What Python says of an episode, and the outcome that it makes.

import type { RunOutcome } from "../../emulator/scene-runner.js";
import { InputError } from "../../io/input-error.js";

export interface Progress {
  readonly ticks: number;
  readonly observation?: unknown;
  readonly words?: unknown;
  /** The rewards so far. */
  readonly earned?: number;
  /** Of every step, if those were asked for. */
  readonly passed?: readonly unknown[];
  /** The policy answers in chunks, or wants timing or every tick, which a block cannot plan for. */
  readonly outgrowsBlocks?: boolean;
  /** The episode drew from a generator that it did not hold, and must be played again. */
  readonly mustRepeat?: boolean;
  readonly end?: Pick<RunOutcome, "counts" | "fingerprint">;
}

/** Python's steps are too slow for the emulator's own limit to stop an endless episode while anyone still waits. */
const MAX_PYTHON_TICKS = 1_000_000;

export function refuseEndless(ticks: number): void {
  if (ticks < MAX_PYTHON_TICKS) return;
  throw new InputError(
    `The episode has not ended after ${MAX_PYTHON_TICKS.toLocaleString("en-US")} ticks. A late policy may never reach ` +
      "a goal, so say where to cut it off with --max-ticks.",
  );
}

/** What the stepper had counted by some tick. */
export type Counted = Pick<RunOutcome, "chunks" | "skippedTicks">;

export function outcomeOf(
  ticks: number,
  decisions: number,
  { counts, fingerprint }: NonNullable<Progress["end"]>,
  { chunks, skippedTicks }: Counted,
): RunOutcome {
  return {
    ticks,
    decisions,
    counts,
    ...(chunks && { chunks }),
    ...(skippedTicks !== undefined && { skippedTicks }),
    chunked: chunks !== undefined,
    ...(fingerprint && { fingerprint }),
  };
}
