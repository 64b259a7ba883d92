import { gapTicks } from "../emulator/gaps.js";

/** The length of the paper's games, for which its windows were chosen. */
export const PAPER_GAME_MS = 180_000;

const PAPER_SECONDS = {
  /** From the start of one thought to the earliest start of the next. */
  coolDown: 6,
  stuck: 5,
  stuckHistory: 4,
  loop: 15,
  loopHistory: 12,
  novelty: 15,
  /** How long a plan holds when the thinker does not say. */
  hold: 3,
  longestHold: 8,
  /** The age past which a committed plan ends. */
  commitment: 45,
  /** How far back a committed plan looks for a burst of damage. */
  damage: 2,
} as const;

/** The switch's spans of time, in ticks. */
export type Windows = { readonly [Name in keyof typeof PAPER_SECONDS]: number };

/** The paper's windows times `scale`, each rounded up to whole ticks. */
export function scaleWindows(scale: number, tickMs: number): Windows {
  return Object.fromEntries(
    Object.entries(PAPER_SECONDS).map(([name, seconds]) => [name, gapTicks(1000 * seconds * scale, tickMs)]),
  ) as Windows;
}
