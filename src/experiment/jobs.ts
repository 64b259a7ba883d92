// What workers do for every command that plays arms on schedules.

import { isDeepStrictEqual } from "node:util";
import type { RunOutcome } from "../emulator/scene-runner.js";
import { createSchedule } from "../emulator/timeline.js";
import { InputError } from "../io/input-error.js";
import { countSeeds, listSeeds, type SeedRange } from "../io/seeds.js";
import { formatPolicy } from "../loaders/arms.js";
import { policySpec, resolvePolicy } from "../loaders/policies.js";
import { resolveRunner } from "../loaders/scenes.js";
import { defineJob, jobOf, type OutputOf, type Probe } from "../run/job.js";
import { passProbe, probeOf } from "../run/probe.js";
import { describeSchedule } from "../schedules/description.js";
import { timelineOf } from "../schedules/schedules.js";
import type { Clock, ScheduleSpec } from "../schedules/spec.js";
import { type ArmSpec, loadArm } from "./loaded-arm.js";
import { countingChanges } from "./smoothness.js";

type PlayInput = ArmSpec & {
  readonly seeds: SeedRange;
  readonly fingerprint?: boolean;
  /** True if the seeds are played as one batch. */
  readonly together?: boolean;
  readonly countsChanges?: boolean;
};

/** Plays one episode for each seed. */
export const playJob = defineJob("play", import.meta.url, async (input: PlayInput, machine) => {
  const arm = await loadArm(input, machine);
  const { fingerprint, countsChanges } = input;
  const options = { fingerprint, ...(countsChanges && { countsChanges, wrapEpisode: countingChanges }) };
  const together = input.together && arm.playTogether?.(input.seeds, options);
  if (together) return together;
  const outcomes: RunOutcome[] = [];
  for (const seed of listSeeds(input.seeds)) outcomes.push(await arm.play(seed, options));
  return outcomes;
});

/** Makes the probe that expects this first episode to repeat. */
export function probeOfPreflight(
  { setup, arm, policy, schedule, seeds: { first } }: PlayInput,
  outcome: RunOutcome,
): Probe {
  const input = { setup, arm, policy, schedule, seeds: { first, last: first }, fingerprint: true };
  return probeOf(formatPolicy(policy), jobOf(playJob, input), [outcome]);
}

/**
 * Plays the first seed twice, to learn whether it repeats and what an episode costs. Code that is still cold runs many
 * times slower, so with `warmUpMs` it plays on for that long, or until an episode takes under `enoughMs`. Times feed only a notice, and never a result.
 */
export const preflightJob = defineJob(
  "preflight",
  import.meta.url,
  async (input: PlayInput & { readonly warmUpMs?: number; readonly enoughMs?: number }, machine) => {
    const { seeds, warmUpMs, enoughMs = 0 } = input;
    const arm = await loadArm(input, machine);
    let next = 0;
    /** The mean time of the episodes that fill a span. */
    const paceOver = async (spanMs: number): Promise<number> => {
      const [startedAt, before] = [performance.now(), next];
      do await arm.play(seeds.first + (next++ % countSeeds(seeds)));
      while (performance.now() - startedAt < spanMs);
      return (performance.now() - startedAt) / (next - before);
    };

    const outcome = await arm.play(seeds.first, { fingerprint: true });
    const startedAt = performance.now();
    const repeats = isDeepStrictEqual(outcome, await arm.play(seeds.first, { fingerprint: true }));
    if (repeats) passProbe(probeOfPreflight(input, outcome));
    if (warmUpMs === undefined) return { repeats, outcome, episodeMs: performance.now() - startedAt };
    let episodeMs = Number.POSITIVE_INFINITY;
    while (episodeMs > enoughMs && performance.now() - startedAt < warmUpMs)
      episodeMs = await paceOver(warmUpMs / 8);
    return { repeats, outcome, episodeMs };
  },
);

export type Preflight = OutputOf<typeof preflightJob>;

export const IDLE_POLICY = policySpec("idle");
type IdleInput = Pick<PlayInput, "setup" | "seeds" | "fingerprint"> & { readonly maxTicks: number };

/**
 * Plays each seed with the idle action alone. Null when that fails or outlasts `maxTicks`: a scene that ends only at
 * its goal never ends for an idler, and a check that nobody asked for must not stop the run.
 */
export const idleJob = defineJob(
  "idle",
  import.meta.url,
  async ({ setup, seeds, maxTicks, fingerprint }: IdleInput, machine) => {
    const runner = await resolveRunner(setup.scene, machine);
    const { policy } = await resolvePolicy(IDLE_POLICY, setup.scene, machine);
    const limitedGaps = (): (() => number) => {
      let ticks = 0;
      return () => {
        if (ticks++ > maxTicks) throw new InputError("Idling does not end the episode.");
        return 1;
      };
    };
    const schedule = createSchedule({ gaps: limitedGaps, lag: 0 });
    const outcomes: RunOutcome[] = [];
    try {
      if (runner.lanes && runner.playTogether)
        return await runner.playTogether(policy, schedule, listSeeds(seeds), { fingerprint });
      for (const seed of listSeeds(seeds))
        outcomes.push(await runner.play(policy, schedule, seed, { fingerprint }));
    } catch (error) {
      if (error instanceof InputError) return null;
      throw error;
    }
    return outcomes;
  },
);

type OnClock = { readonly schedules: readonly ScheduleSpec[]; readonly clock: Clock };

// These two jobs read latency logs, which the workers have already loaded.
export const timelinesJob = defineJob("timelines", import.meta.url, ({ schedules, clock }: OnClock) =>
  schedules.map((schedule) => timelineOf(schedule, clock)),
);
export const describeJob = defineJob("describe", import.meta.url, ({ schedules, clock }: OnClock) =>
  schedules.map((schedule) => describeSchedule(schedule, clock)),
);
