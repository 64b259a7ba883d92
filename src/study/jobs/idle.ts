import type { Host } from "../../catalog/host.js";
import { resolvePolicy } from "../../catalog/policies.js";
import { resolveStage } from "../../catalog/scenes.js";
import type { StageOutcome } from "../../emulator/stage.js";
import { createSchedule } from "../../emulator/timeline.js";
import { InputError } from "../../io/input-error.js";
import { listSeeds, type SeedRange } from "../../io/seeds.js";
import type { Setup } from "../experiment/setup.js";
import type { JobKind } from "../run/job.js";

/**
 * Plays each seed with the idle action alone. Null when that fails or outlasts `maxTicks`: a scene that ends only at
 * its goal never ends for an idler, and a check that nobody asked for must not stop the run.
 */
export type IdleJob = JobKind<
  "idle",
  {
    readonly setup: Setup;
    readonly seeds: SeedRange;
    readonly maxTicks: number;
    readonly fingerprint?: boolean;
  },
  StageOutcome[] | null
>;

export async function run(
  { setup, seeds, maxTicks, fingerprint }: IdleJob["input"],
  host: Host,
): Promise<IdleJob["output"]> {
  const stage = await resolveStage(setup.scene, host);
  const { policy } = await resolvePolicy({ source: "idle" }, setup.scene, host);
  const limitedGaps = (): (() => number) => {
    let ticks = 0;
    return () => {
      if (ticks++ > maxTicks) throw new InputError("Idling does not end the episode.");
      return 1;
    };
  };
  const schedule = createSchedule({ gaps: limitedGaps, lag: 0 });
  const outcomes = [];
  try {
    for (const seed of listSeeds(seeds))
      outcomes.push(await stage.play(policy, schedule, seed, { fingerprint }));
  } catch (error) {
    if (error instanceof InputError) return null;
    throw error;
  }
  return outcomes;
}
