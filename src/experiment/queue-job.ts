import {
  answersInAnyOrder,
  answersRepeat,
  type Call,
  callsOf,
  findHiddenQueue,
  SHORT_TRIAL_CALLS,
  type StartCalls,
  TRIAL_CALLS,
} from "../emulator/hidden-queue.js";
import { findNoisyQueue } from "../emulator/noisy-queue.js";
import { isChunk, isSameAction, statelessPolicy } from "../engine/policy.js";
import { type PolicySpec, resolvePolicy } from "../loaders/policies.js";
import { resolveRunner, runsInPython } from "../loaders/scenes.js";
import { defineJob } from "../run/job.js";
import { PAUSED_SCHEDULE, resolveSchedule } from "../schedules/schedules.js";
import type { Setup } from "./loaded-arm.js";

/** Copies a value, since scenes and policies may reuse their objects. Arrays from Python are never overwritten. */
function kept(value: unknown, isFromPython: boolean): unknown {
  return isFromPython ? value : structuredClone(value);
}

/**
 * Returns the length of the policy's hidden queue, or null. An error gives null, since the run itself will report it.
 */
export const hiddenQueueJob = defineJob(
  "hidden-queue",
  import.meta.url,
  async (input: { setup: Setup; policy: PolicySpec; seed: number }, machine) => {
    const {
      setup,
      seed,
      policy: { hold: _, stale: __, ...spec },
    } = input;
    const runner = await resolveRunner(setup.scene, machine);
    const { policy, mayHideQueue = true } = await resolvePolicy(spec, setup.scene, machine);
    if (!mayHideQueue) return null;
    const start = callsOf(policy, seed, runner.scene.idle);
    const isFromPython = runsInPython(setup.scene);
    /** A fresh player's first calls in a paused episode. */
    const trial = async (length: number): Promise<Call[]> => {
      const calls: Call[] = [];
      let ask: ReturnType<StartCalls> | undefined;
      let hasChunks = false;
      const note = async (observation: unknown): Promise<unknown> => {
        ask ??= start();
        const answer = await ask(observation);
        hasChunks ||= isChunk(answer);
        if (!hasChunks)
          calls.push({ observation: kept(observation, isFromPython), answer: kept(answer, false) });
        return answer;
      };
      await runner.play(statelessPolicy(note), resolveSchedule(PAUSED_SCHEDULE, runner.scene), seed, {
        isEnough: () => hasChunks || calls.length === length,
      });
      // A short episode is followed by its own observations again, so that a long queue is refilled a few times too.
      const played = calls.length;
      const isVaried = calls.some(({ answer }) => !isSameAction(answer, calls[0].answer));
      while (isVaried && !hasChunks && calls.length < length - 1)
        await note(calls[(7 * calls.length) % played].observation);
      return calls;
    };
    try {
      if (await answersInAnyOrder(start, await trial(SHORT_TRIAL_CALLS))) return null;
      const calls = await trial(TRIAL_CALLS);
      const length = await findHiddenQueue(start, calls);
      if (length !== undefined || (await answersRepeat(start, calls))) return length ?? null;
      return (await findNoisyQueue(start, calls)) ?? null;
    } catch {
      return null;
    }
  },
);
