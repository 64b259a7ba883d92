import { type Delay, resolveDelay } from "../../catalog/conveyor.js";
import type { Host } from "../../catalog/host.js";
import { resolvePolicy } from "../../catalog/policies.js";
import type { PolicySpec } from "../../catalog/specs.js";
import type { Operation } from "../../conveyor/belt.js";
import { answerTimes, runLine } from "../../conveyor/run-line.js";
import { CONVEYOR } from "../../conveyor/scene.js";
import type { EpisodeOutcome } from "../../emulator/play-episode.js";
import { listSeeds, type SeedRange } from "../../io/seeds.js";
import { faultAt } from "../experiment/seating.js";
import type { JobKind } from "../run/job.js";

/** How long each answer takes. */
export interface Wait extends Delay {
  readonly jitterMs: number;
  readonly roundTripMs: number;
}

/** Runs one policy on the line. The outcomes are by seed and then by wait. */
export type ConveyorJob = JobKind<
  "conveyor",
  {
    readonly operation: Operation;
    readonly arm: string;
    readonly policy: PolicySpec;
    readonly waits: readonly Wait[];
    readonly seeds: SeedRange;
  },
  EpisodeOutcome[][]
>;

export async function run(input: ConveyorJob["input"], host: Host): Promise<ConveyorJob["output"]> {
  const { policy } = await resolvePolicy(input.policy, { name: CONVEYOR }, host);
  const latencies = input.waits.map((wait) =>
    answerTimes(resolveDelay(wait), wait.jitterMs, wait.roundTripMs),
  );
  const outcomes = [];
  for (const seed of listSeeds(input.seeds)) {
    try {
      outcomes.push(await runLine(input.operation, policy, latencies, seed));
    } catch (error) {
      throw faultAt(`${input.arm}, seed ${seed}`, error);
    }
  }
  return outcomes;
}
