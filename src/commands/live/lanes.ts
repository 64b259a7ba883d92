// Playing side by side, and the calibration that must come first (section S1.7).

import { randomUUID } from "node:crypto";
import type { Recording } from "../../emulator/recording.js";
import type { InputOf, OutputOf } from "../../run/job.js";
import type { Session } from "../../run/session.js";
import { sum } from "../../stats/moments.js";
import { closeLaneJob, liveJob } from "./job.js";

export const CALIBRATION_EPISODES = 3;
/** How far a lane's skipped share may lie outside the range of the solo episodes. */
const SHARE_TOLERANCE = 0.02;

export interface Calibration {
  readonly passed: boolean;
  /** The skipped share of each solo episode. */
  readonly solo: readonly number[];
  /** That of each lane, over the same episodes. */
  readonly lanes: readonly number[];
}

/** Decisions, and ticks up to the end of the final wait. */
export function extentOf({ observedAt, endedAt, failed = [] }: Recording): {
  ticks: number;
  decisions: number;
} {
  return { ticks: endedAt - observedAt[0], decisions: observedAt.length - failed.length };
}

export function skippedShareIn(recordings: readonly Recording[]): number {
  const extents = recordings.map(extentOf);
  return 1 - sum(extents.map(({ decisions }) => decisions)) / sum(extents.map(({ ticks }) => ticks));
}

export async function playOne(
  session: Session,
  input: InputOf<typeof liveJob>,
): Promise<OutputOf<typeof liveJob>> {
  return (await session.run(liveJob, [input]))[0];
}

/** Waits for every lane's engine to end. The jobs go out at once, so each idle worker takes one. */
export async function closeLanes(session: Session): Promise<void> {
  await Promise.all(Array.from({ length: session.threads }, () => session.runAfresh(closeLaneJob, null)));
}

export function judgeLanes(solo: readonly number[], lanes: readonly number[]): Calibration {
  const [least, most] = [Math.min(...solo) - SHARE_TOLERANCE, Math.max(...solo) + SHARE_TOLERANCE];
  return { passed: lanes.every((share) => share >= least && share <= most), solo, lanes };
}

/** Plays one episode several times alone, and then as often on every lane at once. */
export async function calibrate(
  session: Session,
  input: Omit<InputOf<typeof liveJob>, "repetition">,
  lanes: number,
): Promise<Calibration> {
  const playLane = async (): Promise<Recording[]> => {
    const recordings = [];
    // Never recalled from an interrupted run, when the machine may have had another load.
    while (recordings.length < CALIBRATION_EPISODES)
      recordings.push((await playOne(session, { ...input, repetition: randomUUID() })).recording);
    return recordings;
  };
  const solo = (await playLane()).map((recording) => skippedShareIn([recording]));
  return judgeLanes(solo, (await Promise.all(Array.from({ length: lanes }, playLane))).map(skippedShareIn));
}
