import type { Operation } from "../../conveyor/belt.js";
import { answerTimes, runLine } from "../../conveyor/run-line.js";
import { CONVEYOR } from "../../conveyor/scene.js";
import { findTolerance } from "../../conveyor/tolerance.js";
import type { EpisodeOutcome } from "../../emulator/play-episode.js";
import { episodeFault } from "../../experiment/loaded-arm.js";
import { listSeeds, type SeedRange } from "../../io/seeds.js";
import { type PolicySpec, resolvePolicy } from "../../loaders/policies.js";
import { parseScene } from "../../loaders/scenes.js";
import { defineJob } from "../../run/job.js";
import { requestsOf, retriedLatencies } from "../../schedules/requests.js";
import { isLog } from "../../schedules/schedules.js";
import type { Delay } from "./inputs.js";

/** How long each answer takes. */
export interface Wait extends Delay {
  readonly jitterMs: number;
  readonly roundTripMs: number;
}

interface LineRun {
  readonly operation: Operation;
  readonly arm: string;
  readonly policy: PolicySpec;
  readonly waits: readonly Wait[];
  readonly seeds: SeedRange;
}

/** Runs one policy on the line. The outcomes are by seed and then by wait. */
export const conveyorJob = defineJob("conveyor", import.meta.url, async (input: LineRun, machine) => {
  const { policy } = await resolvePolicy(input.policy, parseScene(CONVEYOR), machine);
  const latencies = input.waits.map(({ delay, delayMs, jitterMs, roundTripMs }) =>
    answerTimes(
      isLog(delay) ? retriedLatencies(requestsOf(delay)) : () => () => delayMs ?? 0,
      jitterMs,
      roundTripMs,
    ),
  );
  const outcomes: EpisodeOutcome[][] = [];
  for (const seed of listSeeds(input.seeds)) {
    try {
      outcomes.push(await runLine(input.operation, policy, latencies, seed));
    } catch (error) {
      throw episodeFault(`${input.arm}, seed ${seed}`, error);
    }
  }
  return outcomes;
});

/** Finds the longest delay that a line tolerates. */
export const toleranceJob = defineJob(
  "tolerance",
  import.meta.url,
  (input: Parameters<typeof findTolerance>) => findTolerance(...input),
);
