// Many episodes in one round trip, for a policy that answers a batch of observations in one call.

import { Client } from "../../emulator/client.js";
import type { PlayOptions, RunOutcome } from "../../emulator/scene-runner.js";
import type { Schedule, Timeline } from "../../emulator/timeline.js";
import { chunk } from "../../engine/policy.js";
import { IDLE } from "./blocks.js";
import type { Bridge } from "./bridge.js";
import { Follower } from "./follower.js";
import { type Progress, refuseEndless } from "./progress.js";
import { Stretches } from "./stretches.js";

/** As in python/tickgap/batch.py. */
const MOST_IN_CHUNK = 1 << 16;

type Ends = readonly (readonly [place: number, progress: Required<Pick<Progress, "ticks" | "end">>])[];

/** The episodes that have ended, and those that need their next block. */
type Followed =
  { readonly ends: Ends; readonly spent: readonly number[] } | { readonly outgrowsBlocks: true };

interface Round {
  readonly ends: Ends;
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

export interface Batch {
  readonly source: string;
  readonly schedule: Schedule;
  readonly seeds: readonly number[];
  readonly options: PlayOptions;
}

async function begin(
  bridge: Bridge,
  { source, seeds, options: { fingerprint = false } }: Batch,
): Promise<void> {
  await bridge.request("begin_batch", { source, seeds, fingerprint }, bridge.loadingMs);
}

/** Python follows planned blocks by itself. It gives up, with false, if the policy answers with a chunk. */
export async function playBatchByBlock(bridge: Bridge, batch: Batch): Promise<RunOutcome[] | false> {
  const { schedule, seeds, options } = batch;
  const followers = seeds.map((seed) => new Follower(schedule(seed), options));
  const outcomes = new Array<RunOutcome>(seeds.length);
  await begin(bridge, batch);
  for (let spent: readonly number[] = [...seeds.keys()]; spent.length > 0; ) {
    const followed: Followed = await bridge.request("follow_batch", {
      blocks: spent.map((place) => [place, followers[place].nextBlock()]),
    });
    if ("outgrowsBlocks" in followed) return false;
    for (const [place, { ticks, end }] of followed.ends)
      outcomes[place] = followers[place].outcome(ticks, end);
    spent = followed.spent;
  }
  return outcomes;
}

/** Each episode has the usual stepper here, and its actions stay in Python under a number. */
export async function playBatchByDecision(bridge: Bridge, batch: Batch): Promise<RunOutcome[]> {
  const { schedule, seeds, options } = batch;
  const members = seeds.map((seed, place) => new Member(place, schedule(seed), options));
  const outcomes = new Array<RunOutcome>(seeds.length);
  await begin(bridge, batch);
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
