import type { Host } from "../../catalog/host.js";
import type { StageOutcome } from "../../emulator/stage.js";
import { listSeeds, type SeedRange } from "../../io/seeds.js";
import { type Seating, takeSeat } from "../experiment/seating.js";
import type { JobKind } from "../run/job.js";

/** Plays one episode for each seed. */
export type PlayJob = JobKind<
  "play",
  Seating & { readonly seeds: SeedRange; readonly fingerprint?: boolean },
  StageOutcome[]
>;

export async function run(input: PlayJob["input"], host: Host): Promise<PlayJob["output"]> {
  const seat = await takeSeat(input, host);
  const outcomes = [];
  for (const seed of listSeeds(input.seeds))
    outcomes.push(await seat.play(seed, { fingerprint: input.fingerprint }));
  return outcomes;
}
