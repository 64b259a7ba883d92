import { isDeepStrictEqual } from "node:util";
import type { Host } from "../../catalog/host.js";
import type { StageOutcome } from "../../emulator/stage.js";
import { countSeeds, type SeedRange } from "../../io/seeds.js";
import { type Seating, takeSeat } from "../experiment/seating.js";
import type { JobKind } from "../run/job.js";

/**
 * Plays the first seed twice, to learn whether it repeats and what an episode costs. Code that is still cold runs many
 * times slower, so with `warmUpMs` it plays on for that long. Times feed only a notice, and never a result.
 */
export type RehearseJob = JobKind<
  "rehearse",
  Seating & { readonly seeds: SeedRange; readonly warmUpMs?: number },
  { readonly repeats: boolean; readonly outcome: StageOutcome; readonly episodeMs: number }
>;

async function timed<Value>(work: () => Promise<Value>): Promise<[Value, number]> {
  const startedAt = performance.now();
  return [await work(), performance.now() - startedAt];
}

export async function run(input: RehearseJob["input"], host: Host): Promise<RehearseJob["output"]> {
  const { seeds, warmUpMs = 0 } = input;
  const seat = await takeSeat(input, host);
  const outcome = await seat.play(seeds.first, { fingerprint: true });
  let [again, episodeMs] = await timed(() => seat.play(seeds.first, { fingerprint: true }));
  for (let spentMs = episodeMs, next = 1; spentMs < warmUpMs; next++) {
    const [, tookMs] = await timed(() => seat.play(seeds.first + (next % countSeeds(seeds))));
    spentMs += tookMs;
    // A mean that forgets the cold start.
    episodeMs += (tookMs - episodeMs) / 5;
  }
  return { repeats: isDeepStrictEqual(outcome, again), outcome, episodeMs };
}
