import { isDeepStrictEqual } from "node:util";
import type { Host } from "../../catalog/host.js";
import type { StageOutcome } from "../../emulator/stage.js";
import type { JobKind } from "../job.js";
import { type Seating, takeSeat } from "../seating.js";

/** Plays one seed twice, to learn whether it repeats and what an episode costs. */
export type RehearseJob = JobKind<
  "rehearse",
  Seating & { readonly seed: number },
  { readonly repeats: boolean; readonly outcome: StageOutcome; readonly elapsedMs: number }
>;

export async function run(input: RehearseJob["input"], host: Host): Promise<RehearseJob["output"]> {
  const seat = await takeSeat(input, host);
  const outcome = await seat.play(input.seed, { fingerprint: true });
  // The time only feeds a notice about how long the run will take, and never a result.
  const startedAt = performance.now();
  const again = await seat.play(input.seed, { fingerprint: true });
  return { repeats: isDeepStrictEqual(outcome, again), outcome, elapsedMs: performance.now() - startedAt };
}
