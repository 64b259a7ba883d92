import { isDeepStrictEqual } from "node:util";
import type { Host } from "../../catalog/host.js";
import type { StageOutcome } from "../../emulator/stage.js";
import { countSeeds, type SeedRange } from "../../io/seeds.js";
import { type Seating, takeSeat } from "../experiment/seating.js";
import type { JobKind } from "../run/job.js";

/** Plays the first seed twice, to learn whether it repeats, and what an episode of the policy's `cells` will cost. */
export type RehearseJob = JobKind<
  "rehearse",
  Seating & { readonly seeds: SeedRange; readonly cells: number },
  { readonly repeats: boolean; readonly outcome: StageOutcome; readonly episodeMs: number }
>;

/** Code that is still cold runs many times slower. Where the run looks this long, a second look is worth its time. */
const WORTH_TIMING_MS = 10_000;
const TIMING_MS = 400;

/** Times feed only a notice about how long the run will take, and never a result. */
async function timed<Value>(work: () => Promise<Value>): Promise<[Value, number]> {
  const startedAt = performance.now();
  return [await work(), performance.now() - startedAt];
}

export async function run(input: RehearseJob["input"], host: Host): Promise<RehearseJob["output"]> {
  const seed = input.seeds.first;
  const seeds = countSeeds(input.seeds);
  const seat = await takeSeat(input, host);
  const outcome = await seat.play(seed, { fingerprint: true });
  let [again, episodeMs] = await timed(() => seat.play(seed, { fingerprint: true }));
  for (
    let spentMs = episodeMs, next = 1;
    spentMs < TIMING_MS && episodeMs * seeds * input.cells > WORTH_TIMING_MS;
    next++
  ) {
    const [, tookMs] = await timed(() => seat.play(seed + (next % seeds)));
    spentMs += tookMs;
    // A mean that forgets the cold start.
    episodeMs += (tookMs - episodeMs) / 5;
  }
  return { repeats: isDeepStrictEqual(outcome, again), outcome, episodeMs };
}
