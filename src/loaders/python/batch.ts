// Many episodes in one round trip. Each has the usual stepper here, and its actions stay in Python under a number.

import { Client } from "../../emulator/client.js";
import type { PlayOptions, RunOutcome } from "../../emulator/scene-runner.js";
import type { Schedule, Timeline } from "../../emulator/timeline.js";
import { chunk } from "../../engine/policy.js";
import { IDLE } from "./blocks.js";
import type { Bridge } from "./bridge.js";
import { type Progress, refuseEndless } from "./progress.js";
import { Stretches } from "./stretches.js";

/** As in python/tickgap/batch.py. */
const MOST_IN_CHUNK = 1 << 16;

interface Round {
  readonly ends: readonly (readonly [place: number, progress: Required<Pick<Progress, "ticks" | "end">>])[];
  /** For each episode that was asked: null for a single action, and else its chunk's length. */
  readonly chunks: readonly (number | null)[];
}

class Member extends Stretches<number> {
  private answers = 0;

  constructor(
    readonly place: number,
    timeline: Timeline,
    options: PlayOptions,
  ) {
    super(timeline, new Client(IDLE, options));
  }

  order(): unknown {
    refuseEndless(this.stepper.ticks);
    return [this.place, this.next(), this.isObserved];
  }

  take(chunkLength: number | null): void {
    const first = MOST_IN_CHUNK * this.answers++;
    const length = Math.min(chunkLength ?? 0, MOST_IN_CHUNK);
    this.stepper.submit(chunkLength === null ? first : chunk(Array.from({ length }, (_, at) => first + at)));
  }
}

export async function playBatch(
  bridge: Bridge,
  source: string,
  schedule: Schedule,
  seeds: readonly number[],
  options: PlayOptions,
): Promise<RunOutcome[]> {
  const members = seeds.map((seed, place) => new Member(place, schedule(seed), options));
  const outcomes = new Array<RunOutcome>(seeds.length);
  await bridge.request(
    "begin_batch",
    { source, seeds, fingerprint: options.fingerprint ?? false },
    bridge.loadingMs,
  );
  for (let playing = members; playing.length > 0; ) {
    const { ends, chunks } = await bridge.request<Round>("play_batch", {
      orders: playing.map((member) => member.order()),
    });
    for (const [place, { ticks, end }] of ends) outcomes[place] = members[place].outcome(ticks, end);
    playing = playing.filter(({ place }) => !outcomes[place]);
    for (const [at, member] of playing.filter(({ isObserved }) => isObserved).entries())
      member.take(chunks[at]);
  }
  return outcomes;
}
