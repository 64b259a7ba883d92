import { isDeepStrictEqual } from "node:util";
import type { Host } from "../../catalog/host.js";
import type { StageOutcome } from "../../emulator/stage.js";
import { countSeeds, type SeedRange } from "../../io/seeds.js";
import { probeOfRehearsal } from "../experiment/rehearsal-probe.js";
import { type Seating, takeSeat } from "../experiment/seating.js";
import type { JobKind } from "../run/job.js";
import { passProbe } from "../run/probe.js";

/**
 * Plays the first seed twice, to learn whether it repeats and what an episode costs. Code that is still cold runs many
 * times slower, so with `warmUpMs` it plays on for that long. Times feed only a notice, and never a result.
 */
export type RehearseJob = JobKind<
  "rehearse",
  Seating & { readonly seeds: SeedRange; readonly warmUpMs?: number },
  { readonly repeats: boolean; readonly outcome: StageOutcome; readonly episodeMs: number }
>;

export async function run(input: RehearseJob["input"], host: Host): Promise<RehearseJob["output"]> {
  const { seeds, warmUpMs } = input;
  const seat = await takeSeat(input, host);
  let next = 0;
  /** The mean time of the episodes that fill a span. */
  const paceOver = async (spanMs: number): Promise<number> => {
    const [startedAt, before] = [performance.now(), next];
    do await seat.play(seeds.first + (next++ % countSeeds(seeds)));
    while (performance.now() - startedAt < spanMs);
    return (performance.now() - startedAt) / (next - before);
  };

  const outcome = await seat.play(seeds.first, { fingerprint: true });
  const startedAt = performance.now();
  const repeats = isDeepStrictEqual(outcome, await seat.play(seeds.first, { fingerprint: true }));
  if (repeats) passProbe(probeOfRehearsal(input, outcome));
  if (warmUpMs === undefined) return { repeats, outcome, episodeMs: performance.now() - startedAt };
  await paceOver(warmUpMs);
  return { repeats, outcome, episodeMs: await paceOver(warmUpMs / 2) };
}
