// What Python's client is told of a deployment: its rules, and when its requests go out and come back.

import { type ClientSettings, type ControlRules, NO_WAITING_RULE } from "../../emulator/client.js";
import type { Timeline } from "../../emulator/timeline.js";

/** Most episodes are short, and what is planned past their end is wasted. So blocks start small, and grow. */
export const FIRST_BLOCK_REQUESTS = 256;
export const MAX_BLOCK_REQUESTS = 4096;

/** The timeline's next requests, as bytes. Writing and parsing the numbers would cost a good part of a cheap step. */
export function nextBlock(timeline: Timeline, requests: number): string {
  // Each is an integer of 64 bits, with its lower half first.
  const ticks = new Uint32Array(8 * requests);
  let filled = 0;
  const add = (tick: number): void => {
    ticks[filled++] = tick;
    ticks[filled++] = tick / 2 ** 32;
  };
  while (filled < ticks.length) {
    timeline.next();
    add(timeline.observedAt);
    add(timeline.sentAt);
    add(timeline.arrivesAt);
    add(timeline.inForceAt);
  }
  return Buffer.from(ticks.buffer).toString("base64");
}

/** As `Rules` in python/tickgap/client.py. */
export function rulesInPython(settings: ControlRules & ClientSettings, periodTicks: number): object {
  const { onSkip, chunkAlign, align = chunkAlign, execute, blend, ensemble, needsOnSkip } = settings;
  return {
    ...{ on_skip: onSkip, align, execute, blend, ensemble, period_ticks: periodTicks },
    chunk_refusal: needsOnSkip ? NO_WAITING_RULE : undefined,
  };
}
