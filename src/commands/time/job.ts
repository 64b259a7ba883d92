import { around, isChunk, type Policy } from "../../engine/policy.js";
import { type ArmSpec, loadArm } from "../../experiment/loaded-arm.js";
import { InputError } from "../../io/input-error.js";
import { countSeeds, type SeedRange } from "../../io/seeds.js";
import { resolvePolicy } from "../../loaders/policies.js";
import { Stopwatch } from "../../loaders/stopwatch.js";
import { defineJob } from "../../run/job.js";

export interface TimedCall {
  readonly seed: number;
  readonly tick: number;
  readonly latencyMs: number;
}

/** Plays seed after seed, and times the first `calls` decisions. */
export const timeJob = defineJob(
  "time",
  import.meta.url,
  async (input: ArmSpec & { readonly seeds: SeedRange; readonly calls: number }, machine) => {
    const { seeds, setup } = input;
    const arm = await loadArm(input, machine);
    const { stopwatch: own } = await resolvePolicy(input.policy, setup.scene, machine);
    const stopwatch = own ?? new Stopwatch();
    const calls: TimedCall[] = [];
    let chunkLength: number | null = null;
    const timed: Policy = {
      start(seed) {
        const player = arm.policy.start(seed);
        return around(player, async (observation, tick, timing) => {
          const ask = (): unknown => player.decide(observation, tick, timing);
          stopwatch.totalMs = 0;
          const decision = await (own ? ask() : stopwatch.over(ask));
          if (isChunk(decision)) chunkLength = decision.actions.length;
          if (calls.push({ seed, tick, latencyMs: stopwatch.totalMs }) === input.calls)
            throw new InputError("Enough.");
          return decision;
        });
      },
    };
    for (let episode = 0; calls.length < input.calls; episode++) {
      if (episode === countSeeds(seeds) && calls.length === 0)
        throw new InputError(`Every episode of ${setup.scene.name} ends before its first decision.`);
      await arm.play(seeds.first + (episode % countSeeds(seeds)), {}, timed).catch((error) => {
        if (calls.length < input.calls) throw error;
      });
    }
    return { calls, chunkLength: chunkLength as number | null };
  },
);
