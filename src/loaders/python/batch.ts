// Many episodes in one round trip. Each has the usual stepper here, and its actions stay in Python under a number.

import { Client } from "../../emulator/client.js";
import type { PlayOptions, RunOutcome } from "../../emulator/scene-runner.js";
import type { Schedule, Timeline } from "../../emulator/timeline.js";
import { type ChunkUse, chunk } from "../../engine/policy.js";
import { IDLE, LookAhead } from "./blocks.js";
import type { Bridge } from "./bridge.js";
import { outcomeOf, type Progress, refuseEndless } from "./progress.js";

/** As in python/tickgap/batch.py. */
const MOST_IN_CHUNK = 1 << 16;

interface Round {
  readonly ends: readonly (readonly [place: number, progress: Required<Pick<Progress, "ticks" | "end">>])[];
  /** For each episode that was asked: null for a single action, and else its chunk's length. */
  readonly chunks: readonly (number | null)[];
}

class Member {
  readonly ahead: LookAhead<number>;
  actions: number[] = [];
  /** The stepper runs past the episode's end, so what it has counted is kept for each step from `from` on. */
  counted: (ChunkUse | undefined)[] = [];
  from = 0;
  isAsked = false;
  private answers = 0;

  constructor(
    readonly place: number,
    timeline: Timeline,
    options: PlayOptions,
  ) {
    this.ahead = new LookAhead(timeline, new Client(IDLE, options), (action) => {
      this.actions.push(action);
      this.counted.push(this.ahead.stepper.chunks);
    });
  }

  order(): unknown {
    const { stepper } = this.ahead;
    refuseEndless(stepper.ticks);
    [this.actions, this.counted, this.from] = [[], [stepper.chunks], stepper.ticks];
    this.isAsked = this.ahead.advance();
    return [this.place, this.actions, this.isAsked];
  }

  take(chunkLength: number | null): void {
    const first = MOST_IN_CHUNK * this.answers++;
    const length = Math.min(chunkLength ?? 0, MOST_IN_CHUNK);
    this.ahead.stepper.submit(
      chunkLength === null ? first : chunk(Array.from({ length }, (_, at) => first + at)),
    );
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
    for (const [place, { ticks, end }] of ends) {
      const { ahead, counted, from } = members[place];
      outcomes[place] = outcomeOf(ticks, ahead.stepper.decisions, end, counted[ticks - from]);
    }
    playing = playing.filter(({ place }) => !outcomes[place]);
    for (const [at, member] of playing.filter(({ isAsked }) => isAsked).entries()) member.take(chunks[at]);
  }
  return outcomes;
}
