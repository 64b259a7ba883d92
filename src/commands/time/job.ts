import { isChunk, type Policy } from "../../engine/policy.js";
import { periodTicksOf } from "../../engine/scene.js";
import { type ArmSpec, loadArm } from "../../experiment/loaded-arm.js";
import { InputError } from "../../io/input-error.js";
import { countSeeds, type SeedRange } from "../../io/seeds.js";
import { resolvePolicy } from "../../loaders/policies.js";
import { Stopwatch } from "../../loaders/stopwatch.js";
import { defineJob } from "../../run/job.js";
import { Pace } from "./pace.js";

export interface TimedCall {
  readonly seed: number;
  readonly tick: number;
  readonly latencyMs: number;
}

interface Timing extends ArmSpec {
  readonly seeds: SeedRange;
  readonly warmUp: number;
  /** It stops at the end of the episode that reaches this many. */
  readonly calls: number;
  /** It stops at this time even within an episode. */
  readonly limitMs?: number;
}

/** A policy that may find, as it is asked, that enough calls have been made. */
type Timed = Policy & { isEnough(): boolean };

/** The policy with each decision timed, and the hook on its tick with it. `before` says whether to go on. */
function timing(
  policy: Policy,
  own: Stopwatch | undefined,
  before: (tick: number) => boolean | Promise<boolean>,
  after: (call: TimedCall, decision: unknown) => void,
): Timed {
  const stopwatch = own ?? new Stopwatch();
  let isEnough = false;
  return {
    isEnough: () => isEnough,
    start(seed) {
      const player = policy.start(seed);
      let hookMs = 0;
      const observe = (observation: unknown, tick: number): void => {
        const startedAt = performance.now();
        player.observe?.(observation, tick);
        // A policy in another process times its own hook.
        if (!own) hookMs = performance.now() - startedAt;
      };
      return {
        get observe() {
          return player.observe && observe;
        },
        async decide(observation, tick, known) {
          isEnough = !(await before(tick));
          if (isEnough) return known?.action;
          const ask = (): unknown => player.decide(observation, tick, known);
          stopwatch.totalMs = 0;
          const decision = await (own ? ask() : stopwatch.over(ask));
          after({ seed, tick, latencyMs: hookMs + stopwatch.totalMs }, decision);
          return decision;
        },
      };
    },
  };
}

/** Warms the policy up, and then times whole episodes at the pace of the wall clock. */
export const timeJob = defineJob("time", import.meta.url, async (input: Timing, machine) => {
  const { seeds, setup, limitMs = Number.POSITIVE_INFINITY } = input;
  const arm = await loadArm(input, machine);
  const { stopwatch } = await resolvePolicy(input.policy, setup.scene, machine);
  /** Plays seed after seed from the first, and gives how many episodes it finished. */
  const playWhile = async (policy: Timed, made: () => number, wanted: number): Promise<number> => {
    for (let episode = 0; ; episode++) {
      if (made() >= wanted) return episode;
      if (episode === countSeeds(seeds) && made() === 0)
        throw new InputError(`Every episode of ${setup.scene.name} ends before its first decision.`);
      await arm.play(seeds.first + (episode % countSeeds(seeds)), { isEnough: policy.isEnough }, policy);
      if (policy.isEnough()) return episode;
    }
  };

  let warmed = 0;
  const warming = timing(
    arm.policy,
    stopwatch,
    () => warmed < input.warmUp,
    () => warmed++,
  );
  await playWhile(warming, () => warmed, input.warmUp);

  const periodTicks = periodTicksOf(arm.scene);
  const pace = new Pace(periodTicks * arm.scene.tickMs, periodTicks, limitMs);
  const calls: TimedCall[] = [];
  let chunkLength = null as number | null;
  const paced = timing(
    arm.policy,
    stopwatch,
    (tick) => pace.waitFor(tick),
    (call, decision) => {
      calls.push(call);
      if (isChunk(decision)) chunkLength = decision.actions.length;
    },
  );
  const episodes = await playWhile(paced, () => calls.length, input.calls);
  return { calls, episodes, chunkLength, oversleptMs: pace.oversleptMs };
});
